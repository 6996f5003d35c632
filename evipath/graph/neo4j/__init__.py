"""Collections on a Neo4j server."""
