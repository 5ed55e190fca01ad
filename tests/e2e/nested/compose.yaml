name: shop
services:
  db:
    image: base
    user: "999"
    command:
      - sh
      - -ec
      - |
        initdb --no-sync --auth=trust /data/db
        echo 'host all all all trust' >> /data/db/pg_hba.conf
        exec postgres -D /data/db -h '*' -c fsync=off
    stop_signal: SIGINT
    tmpfs: ["/data:size=200m,mode=0750,uid=999,noexec"]
    healthcheck:
      test: [CMD, pg_isready, -h, 127.0.0.1]
      interval: 1s
      retries: 100
  web:
    build: .
    init: true
    ports: ["8080:80"]
    depends_on:
      db: {condition: service_healthy}
