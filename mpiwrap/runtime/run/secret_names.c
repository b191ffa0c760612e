#include "runtime/run/secret_names.h"

#include <string.h>

/* Each list has a space before and after every word. */

/* Anywhere in a name, and also as the end of a longer word, as in PGPASSWORD. */
static const char strong_words[] = " password passwords passwd passphrase passcode secret secrets "
                                   "credential credentials authorization apikey ";
/* As the end of the last word. */
static const char last_endings[] =
    " token accesskey secretkey privatekey licensekey authkey cookie "
    "dbpass userpass keypass storepass sshpass ";
/* As the whole last word, unless one of the next list comes before it. */
static const char last_words[] = " key pass pw pwd auth oauth otp creds jwt bearer psk ";
static const char ordinary_kinds[] =
    " sort primary public foreign partition cache split group hash "
    "low high band single multi one two first second max min num "
    "eos bos pad unk ";
/* As the last word, these make a name one that only tells of a secret. */
static const char descriptions[] = " file path dir stdin env name type length len size count ";
/* These say how it is written, and the word before them counts as the last. */
static const char encodings[] = " value string str hex base b ";
static const char switches[] = " no ask use skip prompt with without enable disable ";

enum { WORD_SIZE = 64 };

typedef struct {
    const char *at, *end;
} reader;

/* The process's locale is the application's, so not isalpha and its kin. */
static bool is_lower(char letter)
{
    return letter >= 'a' && letter <= 'z';
}

static bool is_upper(char letter)
{
    return letter >= 'A' && letter <= 'Z';
}

static reader start_reading(const char *name, size_t length)
{
    bool is_property = length > 2 && name[0] == '-' && name[1] == 'D';
    return (reader){is_property ? name + 2 : name, name + length};
}

/* The next run of letters, up to a change from small to capital: in small ones, between spaces. */
static bool read_word(reader *name, char word[WORD_SIZE])
{
    while (name->at < name->end && !is_lower(*name->at) && !is_upper(*name->at))
        name->at++;
    size_t length = 0;
    word[length++] = ' ';
    for (char last = 0; name->at < name->end && length < WORD_SIZE - 2; last = *name->at++) {
        char letter = *name->at;
        if (!is_lower(letter) && (!is_upper(letter) || is_lower(last)))
            break;
        word[length++] = (char)(is_upper(letter) ? letter - 'A' + 'a' : letter);
    }
    strcpy(word + length, " ");
    return length > 1;
}

static bool is_in(const char *list, const char *word)
{
    return *word && strstr(list, word);
}

static bool ends_in(const char *list, const char *word)
{
    char ending[WORD_SIZE];
    strcpy(ending, word);
    for (size_t start = 0; start + 2 < strlen(word); start++) {
        ending[start] = ' ';
        if (is_in(list, ending + start))
            return true;
    }
    return false;
}

bool mt_name_is_secret(const char *name, size_t length)
{
    char word[WORD_SIZE], last[WORD_SIZE] = "", before[WORD_SIZE] = "";
    bool has_strong_word = false;
    for (reader rest = start_reading(name, length); read_word(&rest, word);) {
        has_strong_word |= ends_in(strong_words, word);
        if (!is_in(encodings, word)) {
            strcpy(before, last);
            strcpy(last, word);
        }
    }
    if (has_strong_word)
        return !is_in(descriptions, last);
    return (ends_in(last_endings, last) || is_in(last_words, last)) &&
           !is_in(ordinary_kinds, before);
}

bool mt_name_is_switch(const char *name, size_t length)
{
    char word[WORD_SIZE];
    reader rest = start_reading(name, length);
    return read_word(&rest, word) && is_in(switches, word);
}
