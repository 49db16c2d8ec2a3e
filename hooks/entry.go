package hooks

// EnvEntry tells a user-wide hook entry from a repository's. A client that gives
// its calls no id runs both, and each must count a call once.
const EnvEntry = "AGB_HOOK_ENTRY"
