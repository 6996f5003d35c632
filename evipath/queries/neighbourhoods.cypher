// The live feed: a document's evidence, its k-hop links, and their dsets.
// Two 32-bit numbers travel as one integer. A hop count cannot be a parameter, so it is filled in.
// A node's degree tells at once that it is no hub; only a large one has its own links counted.

// name: forwarding
UNWIND $numbers AS number
MATCH (:EvipathNode {collection: $collection, number: number})-[:CITES]->(first:EvipathNode)
WHERE first.collection = $collection
WITH DISTINCT first
MATCH (first) (
  (via WHERE $hub IS NULL OR COUNT { (via)-[:CITES]->() } <= $hub OR COUNT {
    MATCH (via)-[:CITES]->(own:EvipathNode {collection: $collection}) RETURN DISTINCT own
  } <= $hub)-[:CITES]->(next:EvipathNode WHERE next.collection = $collection)
){0,{further}} (last)
RETURN collect(DISTINCT last.number)

// name: backwarding
UNWIND $numbers AS number
MATCH (:EvipathNode {collection: $collection, number: number})<-[:CITES]-(first:EvipathNode)
WHERE first.collection = $collection
WITH DISTINCT first
MATCH (first) (
  (via WHERE $hub IS NULL OR COUNT { (via)<-[:CITES]-() } <= $hub OR COUNT {
    MATCH (via)<-[:CITES]-(own:EvipathNode {collection: $collection}) RETURN DISTINCT own
  } <= $hub)<-[:CITES]-(next:EvipathNode WHERE next.collection = $collection)
){0,{further}} (last)
RETURN collect(DISTINCT last.number)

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
