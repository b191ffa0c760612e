/* Command lines as a trace keeps them. A '|' parts the arguments. */
#include <setjmp.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include <cmocka.h>

#include "base/array.h"
#include "runtime/run/secrets.h"

static char *replaced(const char *text, char old, char new)
{
    char *copy = strdup(text);
    for (size_t i = 0; text[i]; i++)
        if (copy[i] == old)
            copy[i] = new;
    return copy;
}

static void check(const char *command, const char *expected)
{
    char *words = replaced(command, '|', '\0'), *spaced = replaced(expected, '|', ' ');
    char *shown = mt_secrets_hide(words, strlen(command) + 1);
    assert_string_equal(shown, spaced);
    free(shown);
    free(spaced);
    free(words);
}

static void secrets_are_masked_and_the_rest_stays(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"app|--password=a b&c|in.dat", "app|--password=***|in.dat"},
        {"app|--token|x|-n|4", "app|--token|***|-n|4"},
        {"app|-passwd|-x7|--Db-Pass|x|--pw=123456", "app|-passwd|***|--Db-Pass|***|--pw=***"},
        {"java|-Dapi.key=x|-Dpass=x|-DtrustStorePassword=x",
         "java|-Dapi.key=***|-Dpass=***|-DtrustStorePassword=***"},
        {"env|API_KEY=x|PGPASSWORD=x|AWS_SECRET_ACCESS_KEY=x|HF_TOKEN2=x|N=x",
         "env|API_KEY=***|PGPASSWORD=***|AWS_SECRET_ACCESS_KEY=***|HF_TOKEN2=***|N=x"},
        {"app|--accessToken|x|--client_secret|x|--apikey|x|--key-base64=x",
         "app|--accessToken|***|--client_secret|***|--apikey|***|--key-base64=***"},
        {"app|--env=DB_PWD=a b|--set|db.password=x", "app|--env=DB_PWD=***|--set|db.password=***"},
        {"app|postgres://ann:x@db:5432/runs", "app|postgres://ann:***@db:5432/runs"},
        {"app|--url=https://ann:p@ss@host/a@b", "app|--url=https://ann:***@host/a@b"},
        {"app|s3://id:a/b+c@bucket/in|redis://:x@host",
         "app|s3://id:***@bucket/in|redis://:***@host"},
        {"app|ftp://ann:1234@host/in", "app|ftp://ann:***@host/in"},
        {"app|https://abcdef@host/repo|ann:x@tcp(db)/runs",
         "app|https://***@host/repo|ann:***@tcp(db)/runs"},
        {"app|https://host/in?n=1&access_token=x&sig=y&m=2",
         "app|https://host/in?n=1&access_token=***&sig=***&m=2"},
        {"app|-H|Authorization: Basic eDp5|-H|X-Api-Key:x|-H|Accept: text",
         "app|-H|Authorization: ***|-H|X-Api-Key:***|-H|Accept: text"},
        {"app|--header=Authorization: Bearer x|Bearer x",
         "app|--header=Authorization: ***|Bearer ***"},
        {"app|-u|ann:x|--user|ann", "app|-u|ann:***|--user|ann"},
        {"app|Server=db;Password=a b;Port=1|user=a,pass=b,dir=c",
         "app|Server=db;Password=***;Port=1|user=a,pass=***,dir=c"},
        {"app|{\"token\": \"a\\\"b\", \"steps\": 5}", "app|{\"token\": \"***\", \"steps\": 5}"},
        {"sh|-c|app --token x --secret='a b' KEY=y -H 'Cookie: a=b' in",
         "sh|-c|app --token *** --secret='***' KEY=*** -H 'Cookie: ***' in"},
        {"lmp|-var|password|x|-var|steps|5000", "lmp|-var|password|***|-var|steps|5000"},
        {"app|ghp_0123456789abcdefXYZ|-k|sk-proj-A1b2C3d4E5f6G7h8i9", "app|***|-k|***"},
    };
    for (size_t i = 0; i < MT_COUNT(cases); i++)
        check(cases[i][0], cases[i][1]);
}

static void ordinary_arguments_stay(void **state)
{
    (void)state;
    static const char *const commands[] = {
        "",
        "pw.x|-in|si.scf.in|-npool|4||",
        "app|--max-tokens=4096|--tokenizer|bert|--eos-token|</s>|--token-ring|wide",
        "app|--keyword=heat|--sort-key|time|--monkey=yes|--keys|a,b|--author|ann",
        "app|--passes=1000|--bypass|cache|--low-pass|0.125|--pass|2|--sig=0.001",
        "app|--password-file|/home/ann/.pw|--token-path=/run/t|--secret-name|prod",
        "app|--no-password|in.dat|--use-token|in.dat|--password|--verbose|--token=",
        "app|https://host:8080/a@b|ssh://git@host/repo|http://[::1]:80/a|ann@host:/data",
        "app|/data/secret:/data/open|PWD=/home/ann|docker.io/gcc:9@sha256:0a|ns::key::get",
        "app|token|in.dat|-p|4|-u|0.5|hf_energy_of_water_dimer.in|sk-parameterisations",
    };
    for (size_t i = 0; i < MT_COUNT(commands); i++)
        check(commands[i], commands[i]);
}

/* The sanitizers watch for reads past an argument's end. */
static void a_secret_goes_whatever_is_around_it(void **state)
{
    (void)state;
    static const char *const pieces[] = {"|",   "=",    ":",  "://",   "@",   "\"",      "'",
                                         "\\",  " ",    "/",  "?",     "-D",  "token",   "http",
                                         "eyJ", "-var", "-u", "--key", "123", "\xc3\xa9"};
    unsigned seed = 1;
    for (int round = 0; round < 20000; round++) {
        char command[256], *end = command;
        for (int i = 0; i < 12; i++)
            end = stpcpy(i == 6 ? stpcpy(end, "|--password|hunter2|") : end,
                         pieces[(size_t)rand_r(&seed) % MT_COUNT(pieces)]);
        char *words = replaced(command, '|', '\0');
        char *shown = mt_secrets_hide(words, strlen(command) + 1);
        assert_null(strstr(shown, "hunter2"));
        free(shown);
        free(words);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(secrets_are_masked_and_the_rest_stays),
        cmocka_unit_test(ordinary_arguments_stay),
        cmocka_unit_test(a_secret_goes_whatever_is_around_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
