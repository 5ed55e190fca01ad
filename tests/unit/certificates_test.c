#include "unit.h"

#include <sys/stat.h>

#include "../../src/image/internal.h"
#include "sagent/base/path.h"

/* Only the structure is checked on the host, so filler of the right shape will do. */
static const char *body(void)
{
    return strf("MI%062d\n%064d\n%062d==\n", 0, 1, 2);
}

static const char *block(const char *label, const char *content)
{
    return strf("-----BEGIN %s-----\n%s-----END %s-----\n", label, content, label);
}

TEST(certificates_are_kept_and_all_else_is_dropped)
{
    const char *one = block("CERTIFICATE", body()), *kept = NULL;
    const char *unwrapped = block("CERTIFICATE", str_replace(body(), "\n", ""));
    assert_true(pem_certificates(
        strf("subject=CN\n%s# next\n%s%strailer", one, str_replace(one, "\n", "\r\n"), unwrapped), &kept,
        NULL));
    assert_text(kept, strf("%s%s%s", one, one, one));
}

TEST(bad_bundles_are_refused_with_the_cause)
{
    const char *one = block("CERTIFICATE", body());
    const char *const rows[][2] = {
        {"", "no PEM certificate"},
        {"\x30\x82\x03\x01", "inform der"},
        {block("CERTIFICATE REQUEST", body()), "no PEM certificate"},
        {strf("%s%s", one, block("RSA PRIVATE KEY", body())), "private key"},
        {strf("%s%.100s", one, one), "certificate 2 is damaged"},
        {strf("%.100s%s", one, one), "certificate 1 is damaged"},
        {block("CERTIFICATE", ""), "certificate 1 is damaged"},
        {str_replace(one, "1", "!"), "certificate 1 is damaged"},
        {str_replace(one, "1", ""), "certificate 1 is damaged"},
    };
    EACH_IN_ARRAY (row, rows) {
        const char *kept = NULL;
        Error err = {0};
        assert_false(pem_certificates((*row)[0], &kept, &err));
        assert_has(said(&err), (*row)[1]);
    }
}

TEST(only_the_trusted_part_of_the_login_keychain_is_taken)
{
    const char *folder = scratch_folder(), *security = path_join(folder, "security");
    const char *system = block("CERTIFICATE", "system\n"), *company = block("CERTIFICATE", "company\n");
    put_file(security, "#!/bin/sh\ncd \"${0%/*}\"\nfor last; do :; done\ncase $1 in\n"
                       "find-certificate) cat \"${last##*/}\" ;;\ndump-trust-settings) cat trusted ;;\n"
                       "verify-cert) printf . >>asked; grep -qf trusted \"$last\" ;;\nesac\n");
    chmod(security, 0700);
    put_file(path_join(folder, "System.keychain"), system);
    assert_text(keychain_authorities(security), system);

    put_file(path_join(folder, "login.keychain-db"), strf("%s%s", block("CERTIFICATE", "seen\n"), company));
    put_file(path_join(folder, "trusted"), "company\n");
    for (int launch = 0; launch < 2; launch++)
        assert_text(keychain_authorities(security), strf("%s%s", system, company));
    assert_text(file_text(path_join(folder, "asked")), "..");

    put_file(path_join(folder, "trusted"), "another\n");
    assert_text(keychain_authorities(security), system);
}
