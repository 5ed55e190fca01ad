/* Which GPUs the engine can pass in, by the Container Device Interface (CDI). */
#include <string.h>

#include "sagent/base/path.h"
#include "sagent/engine/engine.h"
#include "sagent/sys/file.h"

/* A description is JSON or YAML, and in both the kind is the word after that key. */
static const char *kind_described_in(const char *file)
{
    const StrVec words = str_split(file_text(file), " \t\r\n\"':,{}");
    EACH (word, &words)
        if (str_eq(*word, "kind") && word[1])
            return word[1];
    return "";
}

const char *engine_gpu_kind(const Engine *engine)
{
    StrVec kinds = {0};
    EACH (device, &engine->cdi_devices)
        vec_push(&kinds, str_before(*device, "="));
    EACH (folder, &engine->cdi_folders) {
        const StrVec names = folder_list(*folder);
        EACH (name, &names)
            if (str_ends(*name, ".json") || str_ends(*name, ".yaml"))
                vec_push(&kinds, kind_described_in(path_join(*folder, *name)));
    }
    /* A VM's files cannot be seen from here, so its engine gets to refuse the usual kind. */
    vec_add(&kinds, !engine->shares_kernel && engine->cdi_folders.len > 0 ? "nvidia.com/gpu" : NULL);
    EACH (kind, &kinds) /* NVIDIA's other two are for Kubernetes */
        if (str_ends(*kind, "/gpu") && !str_starts(*kind, "management.") && !str_starts(*kind, "k8s."))
            return *kind;
    return NULL;
}
