// The live feed: a document's evidence, its k-hop links, and their dsets.
// Two 32-bit numbers travel as one integer.

// name: walk
// A hop count cannot be a parameter, so one of the hops below is filled in once for each degree.
// Keeping distinct ends after each hop makes the work grow with the ends, not with the paths.
UNWIND $numbers AS number
MATCH (start:EvipathNode {collection: $collection, number: number})
WITH collect(start) AS ends, [] AS reached, $first_hub AS hub
{hops}
RETURN reached, [end IN ends | end.number]

// name: forwarding
// A node's degree tells at once that it is no hub; only a large one has its own links counted.
WITH reached, COLLECT {
  UNWIND ends AS via
  WITH via WHERE CASE WHEN hub IS NULL OR COUNT { (via)-[:CITES]->() } <= hub THEN true ELSE COUNT {
    MATCH (via)-[:CITES]->(own:EvipathNode {collection: $collection}) RETURN DISTINCT own
  } <= hub END
  MATCH (via)-[:CITES]->(end:EvipathNode) WHERE end.collection = $collection
  RETURN DISTINCT end
} AS ends
WITH ends, reached + [end IN ends | end.number] AS reached, $hub AS hub

// name: backwarding
WITH reached, COLLECT {
  UNWIND ends AS via
  WITH via WHERE CASE WHEN hub IS NULL OR COUNT { (via)<-[:CITES]-() } <= hub THEN true ELSE COUNT {
    MATCH (via)<-[:CITES]-(own:EvipathNode {collection: $collection}) RETURN DISTINCT own
  } <= hub END
  MATCH (via)<-[:CITES]-(end:EvipathNode) WHERE end.collection = $collection
  RETURN DISTINCT end
} AS ends
WITH ends, reached + [end IN ends | end.number] AS reached, $hub AS hub

// name: CITES_out
UNWIND $numbers AS number
MATCH (:EvipathNode {collection: $collection, number: number})-[:CITES]->(other:EvipathNode)
WHERE other.collection = $collection
RETURN collect(number * 4294967296 + other.number)

// name: CITES_in
UNWIND $numbers AS number
MATCH (:EvipathNode {collection: $collection, number: number})<-[:CITES]-(other:EvipathNode)
WHERE other.collection = $collection
RETURN collect(other.number * 4294967296 + number)

// name: CONTAINS_out
UNWIND $numbers AS number
MATCH (:EvipathNode {collection: $collection, number: number})-[r:CONTAINS]->(t:EvipathTerm)
WHERE t.collection = $collection AND r.count IS NOT NULL
RETURN r.path, collect(number * 4294967296 + t.number), collect(r.count)

// name: packed_dsets
// One property of each edge holds its document, path and count: half the cost of reading the three.
UNWIND $numbers AS number
MATCH (t:EvipathTerm {collection: $collection, number: number})
WITH number / 1000 AS batch, collect(number) AS terms, collect([(t)<-[r:CONTAINS]-() | r.packed]) AS dsets
RETURN terms, dsets

// name: CONTAINS_in
UNWIND $numbers AS number
MATCH (:EvipathTerm {collection: $collection, number: number})<-[r:CONTAINS]-(d)
WHERE r.count IS NOT NULL
RETURN r.path, collect(d.number * 4294967296 + number), collect(r.count)

// name: HAS_PATH_out
UNWIND $numbers AS number
MATCH (:EvipathNode {collection: $collection, number: number})-[r:HAS_PATH]->(p:EvipathPath)
WHERE p.collection = $collection
RETURN collect(number * 4294967296 + p.number), collect(r.elements * 4294967296 + r.words)

// name: HAS_PATH_in
UNWIND $numbers AS number
MATCH (:EvipathPath {collection: $collection, number: number})<-[r:HAS_PATH]-(d)
RETURN collect(d.number * 4294967296 + number), collect(r.elements * 4294967296 + r.words)
