#pragma once

#include "sagent/image.h"

#define LARGEST_ARCHIVE ((size_t)1 << 30)

const char *dockerfile_render(const Settings *settings, User user);

/* The image with the host's whole trust store added. False when the host has none. */
bool image_with_host_store(const Image *plain, Image *trusting);
const char *host_trust_store(void);

/* In PEM: the system keychain's certificates, and those of the login keychain that macOS trusts. */
const char *keychain_authorities(const char *security);

/* The image to build on: the configured one, or one bootstrapped when no registry has it. */
bool base_image_ensure(const Settings *settings, const Engine *engine, bool refresh, const char *scratch,
                       int log, const char **base, Error *err);

bool context_write(const char *context, const Image *image, const char *dockerfile, Error *err);

/* Runs a child, copies its output to the log, and shows each of the Dockerfile's steps as it begins. */
bool run_logged(Child *child, const char *dockerfile, int log, Error *err);

/* Names the likely cause of a failed build from its log. */
void diagnose_build(const char *log_path, Error *err);
bool build_failed_on_certificate(const char *log_path);
