package git

import (
	"cmp"
	"os"
)

// Setting returns the value of a config key, which is in lower case, or "".
func (r *Repo) Setting(key string) string {
	value, _ := r.readConfig().value(key)
	return value
}

// SettingPath returns a setting that names a file, as an absolute path, or "".
func (r *Repo) SettingPath(key string) string {
	if path := r.Setting(key); path != "" {
		return resolve(r.Root, expandHome(path))
	}
	return ""
}

// Person returns who works here, as git would name the author of a commit. Where git
// has no name, it is the login name.
func (r *Repo) Person() string {
	name := cmp.Or(os.Getenv("GIT_AUTHOR_NAME"), r.Setting("user.name"), LoginName())
	if email := cmp.Or(os.Getenv("GIT_AUTHOR_EMAIL"), r.Setting("user.email")); email != "" {
		return name + " <" + email + ">"
	}
	return name
}

// LoginName returns the name of the account that runs us.
func LoginName() string {
	return cmp.Or(os.Getenv("USER"), os.Getenv("USERNAME"), os.Getenv("LOGNAME"), "unknown")
}
