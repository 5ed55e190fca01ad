/* Each forwarded port is a file in the run's folder. Its channel holds a lock on it, and has written its pid
 * there. To remove the port, delete the file and send that process SIGHUP. */
#pragma once

#include "sagent/launch/channel.h"
#include "sagent/sys/mux.h"

/* Returns the locked descriptor, or -1. */
int forward_record(const Run *run, const Port *port, Error *err);
bool forward_is_recorded(const Run *run, const Port *port);
void forward_forget(const Run *run, const Port *port);

/* From what the guest has said. */
PortNumbers port_numbers_parse(const char *text);

/* A socket that leads to the service, or -1. */
int service_connect(const Run *run, const HostService *service, const Mux *mux, MuxStream *stream);

/* For a stream to the ssh agent: only listing keys and signing get through. */
void ssh_agent_inspect(MuxStream *stream, unsigned char *bytes, size_t len);
