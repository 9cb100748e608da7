// The linker puts each of these in the place of the Windows function whose name follows `__wrap_`.
#include <windows.h>
#include <winternl.h>

// Wine 8 cannot say where a tray icon is, and tray-icon then drops every click.
HRESULT __wrap_Shell_NotifyIconGetRect(void *icon, RECT *place) { return S_OK; }

static FILETIME file_time(LARGE_INTEGER time) { return (FILETIME){time.LowPart, time.HighPart}; }

// Wine's own also works out the file's name and its volume's serial number, by asking two other processes.
// That is most of the cost of `fs::metadata`, which a simulated day calls about half a million times.
BOOL __wrap_GetFileInformationByHandle(HANDLE file, BY_HANDLE_FILE_INFORMATION *answer) {
  IO_STATUS_BLOCK io;
  FILE_BASIC_INFORMATION basic;
  FILE_STANDARD_INFORMATION standard;
  LARGE_INTEGER index;
  NTSTATUS status = NtQueryInformationFile(file, &io, &basic, sizeof basic, FileBasicInformation);
  if (!status) status = NtQueryInformationFile(file, &io, &standard, sizeof standard, FileStandardInformation);
  if (!status) status = NtQueryInformationFile(file, &io, &index, sizeof index, FileInternalInformation);
  if (status) {
    SetLastError(RtlNtStatusToDosError(status));
    return FALSE;
  }
  *answer = (BY_HANDLE_FILE_INFORMATION){
      .dwFileAttributes = basic.FileAttributes,
      .ftCreationTime = file_time(basic.CreationTime),
      .ftLastAccessTime = file_time(basic.LastAccessTime),
      .ftLastWriteTime = file_time(basic.LastWriteTime),
      .nFileSizeHigh = standard.EndOfFile.HighPart,
      .nFileSizeLow = standard.EndOfFile.LowPart,
      .nNumberOfLinks = standard.NumberOfLinks,
      .nFileIndexHigh = index.HighPart,
      .nFileIndexLow = index.LowPart,
  };
  return TRUE;
}
