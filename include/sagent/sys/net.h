/* Sockets on this computer. Each is close-on-exec; on failure they give -1, and errno tells why. */
#pragma once

#include "sagent/base/str.h"

/* `address` is numeric, of either family. */
int socket_listen(const char *address, int port);
int socket_accept(int listener);

/* Listens on the loopback, unless a server answers there already. Binding would succeed beside one on ::1, and
 * on macOS beside one on every address, and would then take its clients. */
int socket_listen_alone(int port);

/* It does not block, so it may still be connecting when the server is busy. */
int socket_connect(const char *address, int port);

/* Tries both families. */
int socket_connect_loopback(int port);

int socket_listen_unix(const char *path);
int socket_connect_unix(const char *path);

/* The addresses that a name has, as text. */
StrVec host_addresses(const char *name);

/* The networks that this computer is on, as CIDRs. */
StrVec os_local_networks(void);

#define LOOPBACK "127.0.0.1"
