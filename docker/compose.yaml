name: evipath

services:
  neo4j:
    image: neo4j:5.26-community
    environment:
      NEO4J_AUTH: neo4j/${NEO4J_PASSWORD:?choose a password of 8 characters or more, without a slash}
      NEO4J_server_memory_heap_max__size: 2g
      NEO4J_server_memory_pagecache_size: 512m
      NEO4J_dbms_usage__report_enabled: "false"
      NEO4J_client_allow__telemetry: "false"
    ports:
      - 127.0.0.1:7474:7474
      - 127.0.0.1:7687:7687
    volumes:
      - neo4j-data:/data
    healthcheck:
      test: [CMD, wget, --quiet, --spider, "http://127.0.0.1:7474"]
      interval: 5s
      timeout: 5s
      retries: 12
      start_period: 60s
    stop_grace_period: 2m

  evipath:
    # A command rather than a server: `run` starts it, `up` does not.
    profiles: [command]
    build:
      context: ..
      dockerfile: docker/Dockerfile
    # Neo4j is then at 127.0.0.1 both here and on the host, so a printed Browser link works.
    network_mode: service:neo4j
    depends_on:
      neo4j:
        condition: service_healthy
    environment:
      NEO4J_USERNAME: neo4j
      NEO4J_PASSWORD: ${NEO4J_PASSWORD:?choose a password of 8 characters or more, without a slash}
      EVIPATH_BROWSER_URL: http://127.0.0.1:7474
    volumes:
      - ${EVIPATH_FILES:-../evipath/demo}:/data:ro
      - kernels:/var/cache/evipath

volumes:
  neo4j-data:
  kernels:
