package stamp

import (
	"os"
	"path/filepath"
	"unsafe"

	"golang.org/x/sys/windows"
)

// A folder is where relative paths start. The zero folder is the current one.
type folder struct{ dir string }

func openFolder(dir string) folder { return folder{dir} }

// openSub returns the zero folder, since Windows looks up whole paths anyway.
func (folder) openSub(string) folder { return folder{} }

func (f folder) isOpen() bool { return f.dir != "" }

func (folder) close() {}

// basicInfo is FILE_BASIC_INFO, the only source of a file's change time.
type basicInfo struct {
	created, accessed, written, changed windows.Filetime
	_                                   uint64
}

func (f folder) stamp(path string, follow bool) Stamp {
	path = filepath.Join(f.dir, path)
	stat, flags := os.Lstat, uint32(windows.FILE_FLAG_BACKUP_SEMANTICS|windows.FILE_FLAG_OPEN_REPARSE_POINT)
	if follow {
		stat, flags = os.Stat, windows.FILE_FLAG_BACKUP_SEMANTICS
	}
	info, err := stat(path)
	if err != nil {
		return Stamp{}
	}
	changed := info.ModTime().UnixNano()
	const share = windows.FILE_SHARE_READ | windows.FILE_SHARE_WRITE | windows.FILE_SHARE_DELETE
	handle, err := windows.CreateFile(windows.StringToUTF16Ptr(path), windows.FILE_READ_ATTRIBUTES, share, nil,
		windows.OPEN_EXISTING, flags, 0)
	if err == nil {
		var basic basicInfo
		into, size := (*byte)(unsafe.Pointer(&basic)), uint32(unsafe.Sizeof(basic))
		if windows.GetFileInformationByHandleEx(handle, windows.FileBasicInfo, into, size) == nil {
			changed = basic.changed.Nanoseconds()
		}
		_ = windows.CloseHandle(handle)
	}
	return newStamp(info.Mode(), changed, info.ModTime().UnixNano(), info.Size(), 0)
}
