# The sandbox's image. `sagent dockerfile` prints this with your settings filled in.
# It uses no BuildKit syntax, so that Docker's legacy builder and Podman can build it.
# Steps go from those that change least to those that change most.
ARG BASE_IMAGE=@BASE_IMAGE@
FROM $BASE_IMAGE AS system

COPY docker/build/apt-install docker/build/system /opt/sagent/build/
RUN : "Debian packages" && /opt/sagent/build/system "@APT_MIRROR@"

ENV LANG=C.UTF-8 \
    SSL_CERT_FILE=/etc/ssl/certs/ca-certificates.crt \
    NODE_EXTRA_CA_CERTS=/etc/ssl/certs/ca-certificates.crt \
    REQUESTS_CA_BUNDLE=/etc/ssl/certs/ca-certificates.crt \
    PIP_CERT=/etc/ssl/certs/ca-certificates.crt

# mise comes as an npm package. Debian's npm fetches it, and stays out of the image.
FROM system AS downloads
COPY docker/build/downloader /opt/sagent/build/
RUN : "a downloader" && /opt/sagent/build/downloader
COPY certificates.pem buildkit.tar.gz docker/build/certificates docker/build/together docker/build/mise \
    docker/build/buildkit /opt/sagent/build/
RUN : "mise and BuildKit" && /opt/sagent/build/certificates && /opt/sagent/build/together ./mise ./buildkit

FROM system AS tools
COPY --from=downloads /downloads/ /usr/local/
COPY certificates.pem docker/build/certificates docker/build/together docker/build/toolchain docker/build/into-image \
    docker/build/python docker/build/git docker/build/first-use docker/build/toml docker/build/nested \
    docker/build/clipboard /opt/sagent/build/
RUN : "Node.js, Python, git, Podman and other tools" && /opt/sagent/build/certificates && /opt/sagent/build/together \
    "./nested; ./toml; ./clipboard; ./apt-install haproxy dtach libvterm-dev p11-kit rustup" \
    "./into-image conda:nodejs@@NODE@ node npm npx; ./into-image conda:gh@latest gh" \
    "./python @PYTHON@; ./first-use" \
    "./git; ./into-image conda:uv@latest uv uvx"

# What the agent installs lands in the volumes. Native npm addons are tied to Node's major version,
# and pip's scripts to Python's minor one.
ENV NPM_CONFIG_PREFIX=/home/agent/.npm-global/node-@NODE@ \
    PYTHONUSERBASE=/home/agent/.local/python-@PYTHON@ \
    RUSTUP_HOME=/home/agent/.rustup \
    NPM_CONFIG_UPDATE_NOTIFIER=false \
    DISABLE_AUTOUPDATER=1 \
    SHELL=/bin/bash \
    EDITOR=nano
# Testcontainers would see that it is in a container, and look for published ports on a gateway.
ENV DOCKER_HOST=unix:///run/podman/podman.sock \
    TESTCONTAINERS_HOST_OVERRIDE=localhost
COPY --from=downloads /buildkit/ /usr/local/bin/
COPY docker/rootfs/ /
COPY include/ /opt/sagent/build/include/
COPY src/ /opt/sagent/build/src/
COPY docker/build/guest docker/build/user docker/build/agents docker/build/package-hosts \
    docker/build/move-programs docker/build/hook-watch.c /opt/sagent/build/
RUN : "the sandbox's own programs" && /opt/sagent/build/guest \
    && /opt/sagent/build/move-programs && /opt/sagent/build/user @UID@ @GID@ \
    && /etc/ca-certificates/update.d/list-added
ENV NODE_EXTRA_CA_CERTS=/etc/ssl/added-authorities.pem

LABEL sagent.image=@UID@

FROM tools
RUN : "@AGENT_TITLES@" && /opt/sagent/build/agents @AGENTS@

ENV HOME=/home/agent \
    USER=agent \
    PATH=/opt/sagent/bin:/home/agent/.local/share/mise/shims:/home/agent/.local/python-@PYTHON@/bin:/home/agent/.local/bin:/home/agent/.npm-global/node-@NODE@/bin:/home/agent/.npm-global/bin:/home/agent/.cargo/bin:/home/agent/go/bin:/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin
USER agent
# -g: a signal goes to the whole job, as it would from a terminal.
ENTRYPOINT ["/usr/bin/tini", "-g", "--"]
CMD ["bash"]
