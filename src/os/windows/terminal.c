#include "src/os/terminal.h"
#include "src/os/file.h"
#include "src/os/windows/win32.h"

/* The standard streams are handles, so no file can take the place of a closed one. */
void gpuc_os_secure_streams(void) {}

size_t gpuc_os_terminal_columns(void)
{
    HANDLE output = GetStdHandle(STD_OUTPUT_HANDLE);
    CONSOLE_SCREEN_BUFFER_INFO screen;
    DWORD mode;
    if (!GetConsoleMode(output, &mode) ||
        !SetConsoleMode(output, mode | ENABLE_VIRTUAL_TERMINAL_PROCESSING) ||
        !GetConsoleScreenBufferInfo(output, &screen))
        return 0;
    return (size_t)screen.srWindow.Right - (size_t)screen.srWindow.Left + 1;
}

bool gpuc_os_print(const gpuc_text *text)
{
    HANDLE output = GetStdHandle(STD_OUTPUT_HANDLE);
    DWORD mode, written;
    fflush(stdout);
    if (!GetConsoleMode(output, &mode)) return gpuc_win_write(output, text->data, text->size);
    wchar_t *wide = gpuc_win_wide(gpuc_text_string(text));
    const bool shown = gpuc_win_check(WriteConsoleW(output, wide, (DWORD)wcslen(wide), &written, NULL));
    free(wide);
    return shown;
}

void gpuc_win_quote(gpuc_text *line, const char *word)
{
    gpuc_text_put(line, "\"");
    for (const char *at = word;; at++) {
        /* A C program halves the backslashes before a quote. */
        const size_t backslashes = strspn(at, "\\");
        gpuc_text_append(line, at, backslashes);
        if (at[backslashes] == '"' || !at[backslashes]) gpuc_text_append(line, at, backslashes);
        at += backslashes;
        if (!*at) break;
        if (*at == '"') gpuc_text_put(line, "\\");
        gpuc_text_append(line, at, 1);
    }
    gpuc_text_put(line, "\"");
}

/* The shell is cmd.exe. */
void gpuc_os_quote(gpuc_text *line, const char *word)
{
    static const char plain[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+.:\\";
    if (*word && word[strspn(word, plain)] == '\0') {
        gpuc_text_put(line, word);
        return;
    }
    gpuc_text quoted = GPUC_ZEROED;
    gpuc_win_quote(&quoted, word);
    /* cmd.exe acts on these two even between quotes. It ignores a quote that follows a ^. */
    const bool needs_carets = strpbrk(word, "\"%") != NULL;
    for (const char *at = quoted.data; *at; at++) {
        if (needs_carets && strchr("\"%^&|<>() ", *at)) gpuc_text_put(line, "^");
        /* cmd.exe has no spelling for a control byte. In a filter, ? matches one. */
        gpuc_text_append(line, (unsigned char)*at < ' ' ? "?" : at, 1);
    }
    gpuc_text_free(&quoted);
}

/* Takes one argument off a command line, by the C library's rules. */
static const char *gpuc_take_argument(const char *at, bool is_program, gpuc_text *word)
{
    for (bool is_open = false; *at && (is_open || (*at != ' ' && *at != '\t')); at++) {
        const size_t backslashes = is_program ? 0 : strspn(at, "\\");
        if (at[backslashes] != '"') {
            gpuc_text_append(word, at, GPUC_MAX(backslashes, 1));
            at += GPUC_MAX(backslashes, 1) - 1;
            continue;
        }
        gpuc_text_append(word, at, backslashes / 2);
        at += backslashes;
        const bool is_doubled = backslashes % 2 == 0 && is_open && at[1] == '"';
        if (backslashes % 2 || is_doubled)
            gpuc_text_put(word, "\"");
        else
            is_open = !is_open;
        at += is_doubled;
    }
    return at + strspn(at, " \t");
}

char **gpuc_os_arguments(int argc, char **argv)
{
    static gpuc_names words, result;
    gpuc_text line = GPUC_ZEROED;
    gpuc_win_put(&line, GetCommandLineW());
    for (const char *at = line.data; *at;) {
        gpuc_text word = GPUC_ZEROED;
        gpuc_text_put(&word, "");
        at = gpuc_take_argument(at, words.count == 0, &word);
        *GPUC_PUSH(char *, words) = word.data;
    }
    gpuc_text_free(&line);
    /* The counts differ if the C library expanded a wildcard. main may have dropped or added arguments. */
    const int count = __argv && words.count == (size_t)__argc ? __argc : 0;
    for (int i = 0, next = 0; i < argc; i++) {
        int at = next;
        while (at < count && strcmp(argv[i], __argv[at]) != 0)
            at++;
        *GPUC_PUSH(char *, result) = at < count ? words.items[at] : argv[i];
        if (at < count) next = at + 1;
    }
    *GPUC_PUSH(char *, result) = NULL;
    return result.items;
}
