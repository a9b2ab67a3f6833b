#include "src/os/cache_dir.h"
#include "src/os/system.h"
#include "src/os/windows/win32.h"

#include <sddl.h>

#ifdef _MSC_VER
#pragma comment(lib, "advapi32")
#endif

/* Windows counts steps of 100 ns from 1601. */
static int64_t gpuc_win_time(int64_t steps)
{
    return steps ? (steps - INT64_C(116444736000000000)) * 100 : 0;
}

gpuc_file_stamp gpuc_os_stamp(const char *path)
{
    gpuc_file_stamp stamp = GPUC_ZEROED;
    HANDLE file = gpuc_win_open(path, FILE_READ_ATTRIBUTES);
    BY_HANDLE_FILE_INFORMATION info;
    FILE_BASIC_INFO times;
    if (file && GetFileInformationByHandle(file, &info) &&
        GetFileInformationByHandleEx(file, FileBasicInfo, &times, sizeof times)) {
        stamp.size = (int64_t)info.nFileSizeHigh << 32 | info.nFileSizeLow;
        stamp.written = gpuc_win_time(times.LastWriteTime.QuadPart);
        stamp.changed = gpuc_win_time(times.ChangeTime.QuadPart);
        stamp.number = (uint64_t)info.nFileIndexHigh << 32 | info.nFileIndexLow;
    }
    gpuc_win_close(file);
    return stamp;
}

int64_t gpuc_os_calendar_nanoseconds(void)
{
    FILETIME now;
    GetSystemTimeAsFileTime(&now);
    return gpuc_win_time((int64_t)now.dwHighDateTime << 32 | now.dwLowDateTime);
}

bool gpuc_os_cache_dir_path(const char *parent, gpuc_text *path)
{
    const char *caches = gpuc_os_variable("LOCALAPPDATA"), *user = gpuc_os_variable("USERNAME");
    if (!parent && !caches) return false;
    if (parent && !gpuc_path_is_absolute(parent) && !gpuc_os_real_path(".", path)) return false;
    gpuc_text_printf(path, "%s%s%s/user-%s", path->size ? "/" : "", parent ? parent : caches,
                     parent ? "" : "/gpucheck", user ? user : "");
    return true;
}

typedef union {
    TOKEN_USER token;
    char room[sizeof(TOKEN_USER) + SECURITY_MAX_SID_SIZE];
} gpuc_win_user;

/* This process's user. The result points into `user`, or is NULL on failure. */
static PSID gpuc_find_user(gpuc_win_user *user)
{
    HANDLE token = NULL;
    DWORD size;
    const bool found = OpenProcessToken(GetCurrentProcess(), TOKEN_QUERY, &token) &&
                       GetTokenInformation(token, TokenUser, user, sizeof *user, &size);
    gpuc_win_close(token);
    return found ? user->token.User.Sid : NULL;
}

/* The system and its administrators are trusted too, since they could change the driver itself. */
static bool gpuc_is_trusted(PSID someone, PSID user)
{
    return someone && (EqualSid(someone, user) || IsWellKnownSid(someone, WinLocalSystemSid) ||
                       IsWellKnownSid(someone, WinBuiltinAdministratorsSid));
}

static bool gpuc_is_private(HANDLE file)
{
    const DWORD writing = FILE_WRITE_DATA | FILE_APPEND_DATA | FILE_DELETE_CHILD | WRITE_DAC | WRITE_OWNER |
                          GENERIC_WRITE | GENERIC_ALL;
    gpuc_win_user storage;
    uint64_t security[512];
    PSID user = gpuc_find_user(&storage), owner = NULL;
    ACL *rights = NULL;
    BOOL unused;
    DWORD size;
    if (!user ||
        !GetKernelObjectSecurity(file, OWNER_SECURITY_INFORMATION | DACL_SECURITY_INFORMATION, security,
                                 sizeof security, &size) ||
        !GetSecurityDescriptorOwner(security, &owner, &unused) || !gpuc_is_trusted(owner, user) ||
        !GetSecurityDescriptorDacl(security, &unused, &rights, &unused) || !rights)
        return false;
    for (DWORD i = 0; i < rights->AceCount; i++) {
        void *entry;
        if (!GetAce(rights, i, &entry)) return false;
        ACCESS_ALLOWED_ACE *right = (ACCESS_ALLOWED_ACE *)entry;
        if (right->Header.AceType == ACCESS_DENIED_ACE_TYPE || !(right->Mask & writing)) continue;
        if (right->Header.AceType != ACCESS_ALLOWED_ACE_TYPE || !gpuc_is_trusted(&right->SidStart, user))
            return false;
    }
    return true;
}

/* The folder inherits no rights from its parent, and its files inherit its own. */
static void gpuc_make_private_folder(const char *path)
{
    gpuc_win_user storage;
    PSID user = gpuc_find_user(&storage);
    char *name, rights[256];
    if (!user || !ConvertSidToStringSidA(user, &name)) return;
    snprintf(rights, sizeof rights, "D:P(A;OICI;FA;;;%s)", name);
    LocalFree(name);
    SECURITY_ATTRIBUTES security = {sizeof security, NULL, FALSE};
    if (!ConvertStringSecurityDescriptorToSecurityDescriptorA(rights, SDDL_REVISION_1,
                                                              &security.lpSecurityDescriptor, NULL))
        return;
    wchar_t *wide = gpuc_win_path(path);
    CreateDirectoryW(wide, &security);
    free(wide);
    LocalFree(security.lpSecurityDescriptor);
}

bool gpuc_os_make_cache_dir(const char *path)
{
    if (gpuc_os_path_kind(path) == GPUC_PATH_MISSING) {
        gpuc_make_parent_folders(path);
        gpuc_make_private_folder(path);
    }
    HANDLE folder = gpuc_win_open(path, READ_CONTROL);
    const bool is_private = folder && gpuc_is_private(folder);
    gpuc_win_close(folder);
    return is_private;
}

bool gpuc_os_read_own_file(const char *path, size_t limit, gpuc_text *contents)
{
    HANDLE file = gpuc_win_open(path, GENERIC_READ | FILE_WRITE_ATTRIBUTES);
    LARGE_INTEGER size;
    const bool whole = file && gpuc_is_private(file) && GetFileSizeEx(file, &size) &&
                       (uint64_t)size.QuadPart <= limit && gpuc_win_read_all(file, contents);
    FILETIME now;
    GetSystemTimeAsFileTime(&now);
    if (whole) SetFileTime(file, NULL, NULL, &now);
    gpuc_win_close(file);
    return whole;
}

bool gpuc_os_replace_file(const char *path, const gpuc_text *contents)
{
    return gpuc_os_publish_file(path, contents->data, contents->size);
}

/* A locked byte cannot be written, so the lock is on one far past the file's end. */
intptr_t gpuc_os_lock_file(const char *path, bool exclusive)
{
    HANDLE file = gpuc_win_open(path, GENERIC_READ);
    OVERLAPPED place;
    memset(&place, 0, sizeof place);
    place.OffsetHigh = 1;
    const DWORD manner = exclusive ? LOCKFILE_EXCLUSIVE_LOCK | LOCKFILE_FAIL_IMMEDIATELY : 0;
    if (file && LockFileEx(file, manner, 0, 1, 0, &place)) return (intptr_t)file;
    gpuc_win_close(file);
    return -1;
}

void gpuc_os_unlock_file(intptr_t lock)
{
    if (lock != -1) gpuc_win_close((HANDLE)lock);
}

void gpuc_os_list_libraries(gpuc_names *files)
{
    typedef BOOL(WINAPI * gpuc_win_lister)(HANDLE, HMODULE *, DWORD, DWORD *);
    const gpuc_win_lister list =
        (gpuc_win_lister)gpuc_os_symbol(GetModuleHandleW(L"kernel32.dll"), "K32EnumProcessModules");
    HMODULE modules[2048];
    DWORD size = 0;
    if (!list || !list(GetCurrentProcess(), modules, sizeof modules, &size)) return;
    /* The first is the program. */
    for (size_t i = 1; i < GPUC_MIN(size / sizeof(HMODULE), GPUC_COUNT_OF(modules)); i++) {
        gpuc_text path = GPUC_ZEROED;
        if (gpuc_win_module_path(modules[i], &path)) *GPUC_PUSH(char *, *files) = path.data;
    }
}
