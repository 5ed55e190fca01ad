/* Reading certificate bundles. Their structure is checked here; OpenSSL parses them in the build. */
#include <string.h>

#include "internal.h"
#include "sagent/sys/file.h"

#define BEGIN "-----BEGIN CERTIFICATE-----"
#define END "-----END CERTIFICATE-----"

/* Base64 of a DER sequence with a two-byte length always starts "MI". */
static bool add_certificate(Buf *bundle, const char *body)
{
    const StrVec lines = str_split(body, " \t\r\n");
    const char *base64 = strings_join(lines.items, "");
    buf_puts(bundle, BEGIN "\n");
    for (size_t at = 0; at < strlen(base64); at += 64) {
        buf_add(bundle, base64 + at, strnlen(base64 + at, 64));
        buf_putc(bundle, '\n');
    }
    buf_puts(bundle, END "\n");
    return str_starts(base64, "MI") && strlen(base64) % 4 == 0 && strlen(base64) > 128 &&
           str_only(base64, LETTERS DIGITS "+/=");
}

bool pem_certificates(const char *text, const char **certificates, Error *err)
{
    if (strstr(text, "PRIVATE KEY-----"))
        return fail(
            err, "it holds a private key, which must not go into an image\nkeep only the certificates in it");
    Buf bundle = {0};
    int count = 0;
    for (const char *begin; (begin = strstr(text, BEGIN));) {
        begin += strlen(BEGIN);
        text = strstr(begin, END);
        count++;
        if (!text || !add_certificate(&bundle, str_copy(begin, (size_t)(text - begin))))
            return fail(err, "certificate %d is damaged or cut short\nexport it again in PEM form", count);
    }
    *certificates = buf_text(&bundle);
    return count > 0 ||
           fail(
               err,
               "it holds no PEM certificate\nconvert a DER file with `openssl x509 -inform der -in FILE -out ca.pem`");
}

const char *host_trust_store(void)
{
    if (os_is_macos())
        return keychain_authorities("/usr/bin/security");
    EACH_STRING (path, STRINGS("/etc/ssl/certs/ca-certificates.crt", "/etc/pki/tls/certs/ca-bundle.crt",
                               "/etc/ssl/ca-bundle.pem", "/etc/ssl/cert.pem"))
        if (file_exists(*path))
            return file_text(*path);
    return "";
}
