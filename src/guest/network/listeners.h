/* The TCP servers in the sandbox and in its nested containers. */
#pragma once

#include <stdbool.h>

/* Their ports, in order and with spaces between. */
const char *listening_ports(void);

/* Connects to the first one on that port, whatever its address and network. -1 when there is none. */
int listener_connect(int port);

/* In the sandbox itself. It makes no connection, which a server would see. */
bool is_listening(const char *address, int port);

/* Marks a server of the guest's own, so that it is neither listed nor published. */
void listener_claim(const char *address, int port);
