package sandbox

import (
	"net/url"
	"strings"
)

// isSecret reports whether a NAME=value pair looks like a credential: by a word
// of its name, or by a value that is a private key or a URL with a password.
func isSecret(pair string) bool {
	name, value, _ := strings.Cut(pair, "=")
	name = strings.ToUpper(name)
	if strings.HasPrefix(name, "GIT_CONFIG_KEY_") {
		return false // names a setting, and git fails without it
	}
	for word := range strings.FieldsFuncSeq(name, func(r rune) bool { return r < 'A' || r > 'Z' }) {
		switch word {
		case "KEY", "KEYS", "AUTH", "OAUTH", "PAT", "PASS", "JWT", "DSN", "COOKIE", "WEBHOOK", "BEARER":
			return true
		case "PWD":
			return name != "PWD"
		}
		ends := []string{
			"TOKEN", "SECRET", "SECRETS", "PASSWORD", "PASSWD", "PASSPHRASE", "APIKEY", "CREDENTIAL", "CREDENTIALS",
		}
		for _, end := range ends {
			if strings.HasSuffix(word, end) {
				return true
			}
		}
	}
	return strings.Contains(value, "PRIVATE KEY-----") || hasRemotePassword(value)
}

// hasRemotePassword lets the address of a test database on this machine through.
func hasRemotePassword(value string) bool {
	address, err := url.Parse(value)
	if err != nil {
		return false
	}
	_, has := address.User.Password()
	host := address.Hostname()
	return has && host != "localhost" && host != "127.0.0.1" && host != "::1"
}
