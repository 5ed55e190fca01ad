/* Ports that are forwarded between this computer and a sandbox, as plain values. */
#pragma once

#include "sagent/base/error.h"
#include "sagent/base/str.h"

typedef enum {
    PORT_PUBLISHED,
    PORT_FOUND,  /* published because it began to listen */
    PORT_LINKED, /* published because the agent opened a link to it */
    PORT_OF_HOST /* the other way: a server on this computer */
} PortKind;

typedef struct {
    int on_host, inside;
    PortKind kind;
} Port;
typedef LIST_OF(Port) Ports;

/* An ordinary user cannot listen on a port below 1024, but the engine can. It forwards that to `relay`, and the
 * guest forwards that to the port inside. */
typedef struct {
    Port port;
    int relay;
} EnginePort;

/* An MCP server of the user's that runs on this computer. `env` is as a Child's. */
typedef struct {
    const char *name, *folder; /* the latter may be NULL */
    StrVec argv, env;
} HostServer;

/* What the sandbox may do with the user's editor. Paths are physical. */
typedef struct {
    const char *locks;  /* the folder in which editors announce themselves */
    const char *header; /* for an editor's token */
    const char *port;   /* of the one whose terminal this is, or NULL */
    const char *workspace;
    StrVec hidden, read_only;
} EditorAccess;

/* Something on this computer that the sandbox reaches, other than a port. One of the last three is set. */
typedef struct {
    const char *title;
    const char *inside; /* a socket's path, or a port */
    const char *ssh_agent;
    const HostServer *server;
    const EditorAccess *editor;
} HostService;

/* What one channel forwards; see sagent/launch/channel.h. */
typedef struct {
    Ports ports;
    bool publishes_all;
    LIST_OF(HostService) services;
} Forwarding;

/* An allowed server for clients that cannot use a proxy, such as a database's. */
typedef struct {
    const char *host, *address; /* inside, the name leads to the address, where a forwarder listens */
    int port;
} RawTarget;
typedef LIST_OF(RawTarget) RawTargets;

/* False for an entry of the allowlist that is not one name with a port of its own. */
bool raw_target_of(const char *entry, RawTarget *target);

/* From a value that its setting has accepted. */
Port port_parse(const char *text, PortKind kind);
bool ports_clash(const Port *a, const Port *b);
bool forwarding_any(const Forwarding *forwarding);

/* Where the sandbox finds that MCP server. */
const char *host_server_socket(const char *name);

/* Fills in from errno why a port cannot be listened on, and returns false. */
bool port_fail_to_listen(const Port *port, Error *err);

/* The port of a URL or an allowlist entry that names this computer's loopback, or 0. */
int loopback_port(const char *url);
