# What the crun wrapper changes in the OCI configuration of every container and build step.
# $ca is a bundle of authorities to offer, or "". $may_name is whether the sandbox's filter lets a host name be set.

def has_namespace($type): any(.linux.namespaces[]?; .type == $type);
def default_variable($name; $value):
    if any(.process.env[]?; startswith($name + "=")) then . else .process.env += ["\($name)=\($value)"] end;

# The kernel refuses a fresh /proc while parts of the sandbox's are masked, and a PID namespace needs one.
def share_processes:
    .linux.namespaces -= [{type: "pid"}]
    | (.mounts[] | select(.type == "proc")) |= {destination, type: "bind", source: "/proc", options: ["rbind"]};

# The same goes for a writable /sys, which a privileged container asks for.
def keep_sys_read_only: (.mounts[] | select(.type == "sysfs" or .type == "cgroup") | .options) |= . - ["rw"] + ["ro"];

# The file is under /dev, a tmpfs, so that it leaves nothing in a layer.
def offer_authorities:
    "/dev/sagent-ca.crt" as $file
    | .mounts += [{destination: $file, type: "bind", source: $ca, options: ["bind", "ro"]}]
    | reduce ("SSL_CERT_FILE", "CURL_CA_BUNDLE", "GIT_SSL_CAINFO", "NODE_EXTRA_CA_CERTS", "PIP_CERT",
              "REQUESTS_CA_BUNDLE") as $name (.; default_variable($name; $file));

def proxy_variables: $ENV | to_entries[] | select((.key | test("^(https?|all|no)_proxy$"; "i")) and .value != "");

# In a network of its own, the sandbox's loopback has the address that containers.conf gives it.
def pass_proxies:
    reduce proxy_variables as $proxy (.;
        default_variable($proxy.key; $proxy.value)
        | if has_namespace("network") and ($proxy.key | ascii_downcase) != "no_proxy" then
            (.process.env[] | select(. == "\($proxy.key)=\($proxy.value)"))
                |= sub("(?<before>[=/@])(127\\.0\\.0\\.1|localhost):"; "\(.before)169.254.1.2:")
        end);

# The sandbox's own limits cover everything in it.
def share_cgroup: del(.linux.resources, .linux.cgroupsPath);

# docker-api has moved these out of Podman's way.
def restore_tmpfs_options:
    (.annotations // {}) as $notes
    | (.mounts[] | select(.type == "tmpfs"))
        |= (.options += ($notes["sagent.tmpfs:" + .destination] // "" | split(",")));

share_processes | keep_sys_read_only | share_cgroup | restore_tmpfs_options | pass_proxies
| if $ca != "" then offer_authorities end
| if $may_name then . else del(.hostname, .domainname) end
