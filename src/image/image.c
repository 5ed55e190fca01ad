/* Which image a run needs, and whether the engine has it. */
#include <string.h>

#include "internal.h"
#include "sagent/base/embedded.h"
#include "sagent/base/hash.h"
#include "sagent/base/text.h"
#include "sagent/sys/file.h"
#include "sagent/sys/places.h"

enum { HASH_DIGITS = 64 };

static const char *list_embedded_files(void)
{
    Buf list = {0};
    for (const EmbeddedFile *file = embedded_files; file->path; file++)
        buf_printf(&list, "%s %s\n", file->path, file->hash);
    return buf_text(&list);
}

static void name_image(Image *image)
{
    const char *certificates = hash_bytes(image->certificates, strlen(image->certificates));
    image->shared_tag =
        strf(IMAGE_REPOSITORY ":%s",
             hash_short(strf("%s%s%s%s", image->files, image->dockerfile, certificates, image->buildkit_hash)));
    layers_name(image);
}

static bool read_bundle(const char *path, const char **certificates, Error *err)
{
    Buf bundle = {0};
    if (!file_read(path, 8 * MIB, &bundle, err)) {
        err->fix = "point it at a PEM file, or run `sagent config unset SAGENT_CA_BUNDLE`";
        return false;
    }
    return pem_certificates(buf_text(&bundle), certificates, err) || fail_within(err, "%s", text_escape(path));
}

/* Scoped, or the file would stay in memory for as long as the sandbox runs. */
static bool hash_file(const char *path, char hash[static HASH_DIGITS + 1])
{
    POOL_SCOPE;
    Buf content = {0};
    if (!file_read(path, LARGEST_ARCHIVE, &content, NULL))
        return false;
    memcpy(hash, hash_bytes(content.data, content.len), HASH_DIGITS + 1);
    return true;
}

/* Hashing 100 MB would cost more than the rest of a launch, so the result is kept until the file changes. */
static bool hash_archive(const char *path, const char **hash, Error *err)
{
    struct stat info;
    if (stat(path, &info) != 0 || !S_ISREG(info.st_mode))
        return fail(err, "%s is not a file\npoint it at a BuildKit release tarball, or unset it",
                    text_escape(path));
    const char *cached = place_cache(strf("archives-1/%s", hash_short(strf("%s %s", path, file_stamp(&info)))));
    if (strlen(*hash = file_text(cached)) == HASH_DIGITS)
        return true;
    char *digits = pool_alloc(HASH_DIGITS + 1);
    if (!hash_file(path, digits))
        return fail(err, "cannot read %s\ncheck its permissions, and that it is under 1 GiB",
                    text_escape(path));
    const Buf content = buf_of(*hash = digits);
    file_write(cached, &content, 0600, NULL);
    return true;
}

bool image_describe(const Settings *settings, const Agent *agent, User user, Image *image, Error *err)
{
    *image = (Image){.dockerfile = dockerfile_render(settings, user),
                     .files = list_embedded_files(),
                     .certificates = "",
                     .buildkit_archive = setting_text(settings, SET_BUILDKIT_ARCHIVE),
                     .buildkit_hash = ""};
    if (*image->buildkit_archive && !hash_archive(image->buildkit_archive, &image->buildkit_hash, err))
        return fail_within(err, "SAGENT_BUILDKIT_ARCHIVE");
    const char *bundle = setting_text(settings, SET_CA_BUNDLE);
    if (*bundle && !read_bundle(bundle, &image->certificates, err))
        return fail_within(err, "SAGENT_CA_BUNDLE");
    if (!layers_describe(settings, agent, image, err))
        return false;
    name_image(image);
    return true;
}

static bool add_host_store(Buf *certificates)
{
    POOL_SCOPE;
    const char *store = NULL;
    if (!pem_certificates(host_trust_store(), &store, NULL))
        return false;
    buf_puts(certificates, store);
    return true;
}

bool image_with_host_store(const Image *plain, Image *trusting)
{
    Buf certificates = buf_of(plain->certificates);
    if (!add_host_store(&certificates))
        return false;
    *trusting = *plain;
    trusting->certificates = certificates.data;
    trusting->trusts_host_store = true;
    name_image(trusting);
    return true;
}

static void add_tags(StrVec *tags, const Image *image)
{
    vec_push(tags, image->shared_tag);
    EACH (layer, &image->layers)
        vec_push(tags, layer->tag);
}

StrVec image_tags(const Settings *settings, const Agent *agent, User user)
{
    StrVec tags = {0};
    Image plain = {0}, trusting = {0};
    Error ignored = {0};
    if (image_describe(settings, agent, user, &plain, &ignored))
        add_tags(&tags, &plain);
    if (tags.len > 0 && image_with_host_store(&plain, &trusting))
        add_tags(&tags, &trusting);
    return tags;
}

/* Picks the plain shared image, or the variant that trusts the host's certificates if only that one exists.
 * With no `look`, the engine is not asked: `recalled` is the tag that the last launch ran. */
static bool find_shared(const Engine *engine, ImageLook *look, const char *recalled, Image *image, Error *err)
{
    Image trusting = {0};
    image->has_shared = str_eq(recalled, image->tag);
    if (look && !look(engine, image->shared_tag, &image->has_shared, err))
        return false;
    if (image->has_shared || !image_with_host_store(image, &trusting))
        return true;
    trusting.has_shared = str_eq(recalled, trusting.tag);
    if (look && !look(engine, trusting.shared_tag, &trusting.has_shared, err))
        return false;
    if (trusting.has_shared)
        *image = trusting;
    return true;
}

static bool find_layers(const Engine *engine, Image *image, Error *err)
{
    image->present = image->has_shared;
    EACH (layer, &image->layers) {
        if (!image->present)
            break;
        const LayerState state = layer_state(engine, layer->tag, layer->parent);
        image->outdated |= state == LAYER_OUTDATED;
        if (state == LAYER_MISSING && !engine_search_for_image(engine, layer->tag, &image->present, err))
            return false;
    }
    return true;
}

bool image_find(const Settings *settings, const Agent *agent, User user, const Engine *engine, Image *image,
                Error *err)
{
    if (!image_describe(settings, agent, user, image, err))
        return false;
    AUTO_FD turn = -1;
    const char *topic = image->tag, *recalled = engine_recall(engine, topic, &turn);
    image->present = *recalled && find_shared(engine, NULL, recalled, image, err) && image->has_shared;
    if (image->present)
        return true;
    if (!find_shared(engine, engine_glance_for_image, NULL, image, err) ||
        (!image->has_shared && !find_shared(engine, engine_search_for_image, NULL, image, err)) ||
        !find_layers(engine, image, err))
        return false;
    if (image->present && !image->outdated)
        engine_remember(engine, topic, image->tag);
    return true;
}

bool image_versions(const Engine *engine, const char *tag, Json **versions, Error *err)
{
    StrVec lines = {0};
    if (!engine_read_image_file(engine, tag, "/opt/sagent/versions", &lines, err))
        return false;
    *versions = json_object();
    EACH (line, &lines) {
        const StrVec words = str_split(text_escape(*line), " ");
        if (words.len == 2)
            json_set_string(*versions, words.items[0], words.items[1]);
    }
    return true;
}
