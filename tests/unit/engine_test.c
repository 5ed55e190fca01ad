/* Reading `info`. The replies are written with ' for ". */
#include "unit.h"

#include "../../src/engine/endpoint.h"
#include "sagent/engine/engine.h"

static Engine read_reply(const char *reply)
{
    Engine engine = {.endpoint = "unix:///nowhere/engine.sock"};
    Error err = {0};
    engine_read_info(str_replace(reply, "'", "\""), &engine, &err);
    assert_text(said(&err), "");
    return engine;
}

static Engine docker(const char *fields)
{
    return read_reply(strf("{'ServerVersion': '28.1', %s}", fields));
}

static Engine podman(const char *host_fields)
{
    return read_reply(strf("{'version': {'Version': '5.4'}, 'host': {%s}}", host_fields));
}

static const char *enforced(Engine engine)
{
    return strf("%s%s%s", engine.limits_memory ? "m" : "", engine.limits_cpu ? "c" : "",
                engine.limits_pids ? "p" : "");
}

#define ROOTLESS "'security': {'rootless': true}, "

TEST(the_reply_tells_which_engine_it_is)
{
    assert_text(docker("'SecurityOptions': null").title, "Docker 28.1");
    assert_text(docker("'SecurityOptions': ['name=seccomp,profile=rootless']").title, "Docker 28.1");
    assert_text(docker("'SecurityOptions': ['name=rootless']").title, "rootless Docker 28.1");
    assert_text(docker("'DockerRootDir': '/var/lib/containers/storage'").title,
                "Podman 28.1 through the docker CLI");
    assert_text(podman(ROOTLESS "'cpus': 2").title, "rootless Podman 5.4");
    assert_text(read_reply("A banner\n{'ServerVersion': '1\\u001b'}\n").title, "Docker 1\\x1b");
}

TEST(figures_are_whole_or_absent)
{
    assert_int_equal(docker("'MemTotal': 68719476737").memory, ((int64_t)64 << 30) + 1);
    assert_int_equal(podman("'memTotal': 68719476736").memory, (int64_t)64 << 30);
    assert_int_equal(podman("'cpus': 12").cpus, 12);
    EACH_STRING (field, STRINGS("'NCPU': null", "'NCPU': '4'", "'NCPU': 1e99", "'ncpu': 4"))
        assert_int_equal(docker(*field).cpus, 0);
}

TEST(limits_are_enforced_only_where_the_controllers_are)
{
    assert_text(enforced(docker("'NCPU': 1")), "mcp");
    assert_text(enforced(docker("'MemoryLimit': false, 'PidsLimit': false")), "c");
    assert_text(enforced(podman("'cgroupVersion': 'v1'")), "mcp");
    assert_text(enforced(podman(ROOTLESS "'cgroupVersion': 'v1', 'cgroupControllers': ['cpu']")), "");
    assert_text(enforced(podman(ROOTLESS "'cgroupVersion': 'v2', 'cgroupControllers': []")), "");
    assert_text(enforced(podman(ROOTLESS "'cgroupVersion': 'v2', 'cgroupControllers': ['memory', 'pids']")),
                "mp");
}

TEST(what_is_not_an_engines_reply_is_refused)
{
    EACH_STRING (reply, STRINGS("", "json\n", "null", "[]", "{}", "{\"host\": 1}", "{\"ServerVersion\": \"2")) {
        Error err = {0};
        assert_false(engine_read_info(*reply, &(Engine){.endpoint = ""}, &err));
        assert_has(err.cause, "not an engine's JSON");
    }
}

TEST(only_another_computer_is_remote)
{
    EACH_STRING (endpoint, STRINGS("", "unix:///a/b", "fd://", "tcp://localhost:2375", "tcp://127.0.0.1:1",
                                   "tcp://[::1]:1", "ssh://core@127.0.0.1:5022/run/podman.sock"))
        assert_text(endpoint_is_remote(*endpoint) ? *endpoint : NULL, NULL);
    EACH_STRING (endpoint, STRINGS("ssh://me@build.test", "tcp://192.0.2.1:2376", "tcp://localhost.test",
                                   "ssh://localhost@build.test", "build.test:2376", "tcp://127.build.test"))
        assert_text(endpoint_is_remote(*endpoint) ? *endpoint : NULL, *endpoint);
}
