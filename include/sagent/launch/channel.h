/* Byte streams between this computer and a running container. The engine's `exec` carries them, so they work
 * with an engine in a VM and with no network. A process of its own serves each channel, and ends with the
 * container. Only this side decides what is connected. */
#pragma once

#include "sagent/runs/runs.h"

/* Returns once the ports listen on both sides. */
bool channel_start(const Run *run, const char *container, const Forwarding *forwarding, Error *err);

/* What the run's channels forward now. */
Ports channel_ports(const Run *run);

/* Stop forwarding one port, or all. Both return once the ports are free again. */
void channel_remove(const Run *run, const Port *port);
void channels_stop(const Run *run);

/* The ports that something listens on in the sandbox, apart from sagent's own forwarders. */
typedef LIST_OF(int) PortNumbers;
bool channel_listening(const Run *run, PortNumbers *ports, Error *err);
