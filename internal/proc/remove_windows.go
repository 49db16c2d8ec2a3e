package proc

// RemoveAfterDeath does nothing on Windows: the caller must cope with what is left.
func RemoveAfterDeath(...string) (dismiss func()) { return func() {} }
