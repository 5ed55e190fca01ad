import { GenericContainer, Wait } from "testcontainers";

const container = await new GenericContainer("base")
    .withCopyContentToContainer([{ content: "reached", target: "/www/index.html" }])
    .withCommand(["busybox", "httpd", "-f", "-p", "80", "-h", "/www"])
    .withExposedPorts(80)
    .withWaitStrategy(Wait.forListeningPorts())
    .start();
const answer = await fetch(`http://${container.getHost()}:${container.getMappedPort(80)}/`);
console.log(`testcontainers: ${await answer.text()}`);
await container.stop();
