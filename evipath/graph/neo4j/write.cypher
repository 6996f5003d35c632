// Writing a collection. {:Document} and the like become that plain label, unless a constraint of
// the user's binds it. No query relies on a plain label.

// name: constraints
SHOW CONSTRAINTS YIELD name, labelsOrTypes, entityType WHERE entityType = 'NODE'
RETURN name, labelsOrTypes[0]

// name: schema
CREATE CONSTRAINT evipath_lock IF NOT EXISTS FOR (n:EvipathLock) REQUIRE n.collection IS UNIQUE;
CREATE CONSTRAINT evipath_collection IF NOT EXISTS
FOR (n:EvipathCollection) REQUIRE n.collection IS UNIQUE;
CREATE CONSTRAINT evipath_node_id IF NOT EXISTS
FOR (n:EvipathNode) REQUIRE (n.collection, n.id) IS UNIQUE;
CREATE CONSTRAINT evipath_node_number IF NOT EXISTS
FOR (n:EvipathNode) REQUIRE (n.collection, n.number) IS UNIQUE;
CREATE CONSTRAINT evipath_term_name IF NOT EXISTS
FOR (n:EvipathTerm) REQUIRE (n.collection, n.name) IS UNIQUE;
CREATE CONSTRAINT evipath_term_number IF NOT EXISTS
FOR (n:EvipathTerm) REQUIRE (n.collection, n.number) IS UNIQUE;
CREATE CONSTRAINT evipath_path_name IF NOT EXISTS
FOR (n:EvipathPath) REQUIRE (n.collection, n.name) IS UNIQUE;
CREATE CONSTRAINT evipath_path_number IF NOT EXISTS
FOR (n:EvipathPath) REQUIRE (n.collection, n.number) IS UNIQUE;
CREATE CONSTRAINT evipath_class IF NOT EXISTS
FOR (n:EvipathClass) REQUIRE (n.collection, n.name) IS UNIQUE;
CREATE CONSTRAINT evipath_rule IF NOT EXISTS
FOR (n:EvipathRule) REQUIRE (n.collection, n.key) IS UNIQUE;
CREATE CONSTRAINT evipath_array IF NOT EXISTS
FOR (n:EvipathArray) REQUIRE (n.collection, n.name, n.piece) IS UNIQUE;
CREATE CONSTRAINT evipath_step IF NOT EXISTS
FOR (n:EvipathStep) REQUIRE (n.collection, n.number, n.piece) IS UNIQUE

// name: create_tokens
// A name's first use is a transaction of its own, which would look like someone else's write.
CALL db.createProperty('writes')
CALL db.createProperty('digest')
CALL db.createProperty('data')
CALL db.createProperty('entry')
CALL db.createProperty('origin')
CALL db.createProperty('turn')
CALL db.createProperty('mark')
CALL db.createProperty('title')
CALL db.createProperty('listed')
CALL db.createRelationshipType('LABELLED')

// name: lock
// Never committed. Until it is rolled back, the constraint makes every other writer wait here.
CREATE (:EvipathLock {collection: $collection})

// name: update_collection
MERGE (c:EvipathCollection {collection: $collection})
SET c += $properties

// name: count_write
MATCH (c:EvipathCollection {collection: $collection})
SET c.writes = coalesce(c.writes, 0) + 1

// name: add_nodes
UNWIND range(0, size($names) - 1) AS i
CREATE (n:EvipathNode{:Stub} {collection: $collection, number: $first + i, id: $names[i]})

// name: add_terms
UNWIND range(0, size($names) - 1) AS i
CREATE (n:EvipathTerm{:Term} {
  collection: $collection, number: $first + i, name: $names[i], word: $words[i], paths: $paths[i]
})

// name: extend_terms
UNWIND range(0, size($numbers) - 1) AS i
MATCH (t:EvipathTerm {collection: $collection, number: $numbers[i]})
WITH t, [path IN $paths[i] WHERE NOT path IN t.paths] AS new WHERE new <> []
SET t.paths = t.paths + new

// name: add_paths
UNWIND range(0, size($names) - 1) AS i
CREATE (n:EvipathPath{:Path} {collection: $collection, number: $first + i, name: $names[i]})

// name: nest_paths
UNWIND $pairs AS pair
MATCH (child:EvipathPath {collection: $collection, name: pair[0]})
MATCH (parent:EvipathPath {collection: $collection, name: pair[1]})
MERGE (child)-[:CHILD_OF]->(parent)

// name: add_classes
UNWIND $names AS name
MERGE (c:EvipathClass {collection: $collection, name: name})
ON CREATE SET c:EvipathClass{:Class}, c.title = name

// name: list_classes
// A class of the vocabulary is `listed`, and stays when no document has it.
UNWIND $classes AS row
MERGE (c:EvipathClass {collection: $collection, name: row[0]})
ON CREATE SET c:EvipathClass{:Class}
SET c.listed = true, c.title = row[1], c.description = row[2]

// name: link_classes
UNWIND $classes AS pair
MATCH (c:EvipathClass {collection: $collection, name: pair[0]})
MATCH (b:EvipathClass {collection: $collection, name: pair[1]})
CREATE (c)-[:BROADER]->(b)

// name: unlink_classes
UNWIND $classes AS pair
MATCH (c:EvipathClass {collection: $collection, name: pair[0]})
CALL (c, pair) {
  MATCH (c)-[r:BROADER]->(b:EvipathClass)
  WHERE b.collection = $collection AND b.name = pair[1]
  DELETE r
}

// name: unlist_classes
UNWIND $classes AS name
MATCH (c:EvipathClass {collection: $collection, name: name})
SET c.listed = null, c.title = name, c.description = null

// name: caption_classes
MATCH (c:EvipathClass {collection: $collection}) WHERE c.name IS NOT NULL AND c.title IS NULL
SET c.title = c.name

// name: add_links
// Each node is looked up once; the links then name their ends by position.
UNWIND $numbers AS number
MATCH (n:EvipathNode {collection: $collection, number: number})
WITH collect(n) AS nodes WHERE size(nodes) = size($numbers)
CALL (nodes) {
  UNWIND range(0, size($sources) - 1) AS i
  WITH nodes[$sources[i]] AS source, nodes[$targets[i]] AS target
  CREATE (source)-[:CITES]->(target)
}
RETURN true

// name: remove_links
UNWIND $links AS link
MATCH (source:EvipathNode {collection: $collection, number: link[0]})
MATCH (target:EvipathNode {collection: $collection, number: link[1]})
MATCH (source)-[r:CITES]->(target)
DELETE r

// name: clear_documents
// Locks each document, then removes all that it holds. What is left is a stub.
UNWIND $numbers AS number
MATCH (d:EvipathNode {collection: $collection, number: number})
SET d.record = null
WITH d WHERE d:EvipathDocument
CALL (d) {
  MATCH (d)-[r:CONTAINS|HAS_PATH]->(:EvipathTerm|EvipathPath) DELETE r
}

// name: put_documents
CALL () {
  UNWIND $terms AS number
  MATCH (t:EvipathTerm {collection: $collection, number: number})
  RETURN collect(t) AS terms
}
CALL () {
  UNWIND $paths AS name
  MATCH (p:EvipathPath {collection: $collection, name: name})
  RETURN collect(p) AS paths
}
WITH terms, paths WHERE size(terms) = size($terms) AND size(paths) = size($paths)
CALL (terms, paths) {
  UNWIND $documents AS row
  MATCH (d:EvipathNode {collection: $collection, number: row[0]})
  SET d:EvipathDocument{:Document},
    d.title = row[1], d.record = row[2], d.packed_terms = row[3], d.packed_paths = row[4]
  REMOVE d:Stub
  WITH d, row, terms, paths
  UNWIND row[5] AS part
  WITH d, terms, paths[part[0]] AS p, $paths[part[0]] AS path, part
  CREATE (d)-[:HAS_PATH {elements: part[1], words: part[2]}]->(p)
  WITH d, terms, path, part, CASE WHEN p.number < 32768 AND part[2] < 131072
    THEN d.number * 4294967296 + p.number * 131072 END AS holder
  UNWIND part[3] AS code
  WITH d, path, holder, code / 16777216 AS count, terms[code % 16777216] AS t
  CREATE (d)-[:CONTAINS {path: path, count: count, packed: holder + count}]->(t)
}
RETURN true

// name: clear_labels
UNWIND $numbers AS number
MATCH (:EvipathNode {collection: $collection, number: number})-[r:LABELLED]->(c:Class|EvipathClass)
WHERE c.collection = $collection OR NOT c:EvipathClass
DELETE r
RETURN collect(DISTINCT c.name)

// name: put_labels
// `loaded` has the labels as they were written, which tells an edit in Cypher from them.
UNWIND $groups AS group
WITH group, COLLECT {
  UNWIND group[0] AS name MATCH (c:EvipathClass {collection: $collection, name: name}) RETURN c
} AS classes
UNWIND group[4] AS number
MATCH (d:EvipathNode {collection: $collection, number: number})
SET d.loaded = group[0], d.origin = group[1], d.turn = group[2], d.mark = group[3]
FOREACH (c IN classes | CREATE (d)-[:LABELLED]->(c))

// name: delete_documents
UNWIND $numbers AS number
MATCH (d:EvipathNode {collection: $collection, number: number})
REMOVE d:EvipathDocument:Document, d.title, d.packed_terms, d.packed_paths, d.prediction,
  d.loaded, d.origin, d.turn, d.mark
SET d:EvipathNode{:Stub}
WITH d
CALL (d) {
  MATCH (d)-[:EXPLAINED_BY]->(x:EvipathPrediction {collection: $collection}) DETACH DELETE x
}
MATCH (d)-[r:CITES|PREDICTED|SUPPORTED_BY]->(other)
WHERE other.collection = $collection
  AND other:EvipathNode|EvipathClass|EvipathRule|EvipathTerm|EvipathPath
DELETE r

// name: drop_unused_terms
UNWIND $numbers AS number
MATCH (t:EvipathTerm {collection: $collection, number: number})
SET t.paths = [path IN t.paths WHERE EXISTS { (t)<-[:CONTAINS {path: path}]-() }]
WITH t WHERE t.paths = []
DETACH DELETE t

// name: drop_unused_paths
UNWIND $numbers AS number
MATCH (p:EvipathPath {collection: $collection, number: number})
WHERE NOT EXISTS { (p)<-[:HAS_PATH]-() }
DETACH DELETE p

// name: drop_unused_stubs
UNWIND $numbers AS number
MATCH (n:EvipathNode {collection: $collection, number: number})
WHERE NOT n:EvipathDocument AND NOT EXISTS { (n)-[:CITES]-() }
DETACH DELETE n

// name: drop_classes_if_unused
UNWIND $names AS name
MATCH (c:EvipathClass {collection: $collection, name: name})
WHERE c.listed IS NULL AND NOT EXISTS { (c)--() }
DELETE c

// name: drop_unused_classes
MATCH (c:EvipathClass {collection: $collection})
WHERE c.name IS NOT NULL AND c.listed IS NULL AND NOT EXISTS { (c)--() }
DELETE c

// name: delete_array
MATCH (a:EvipathArray {collection: $collection, name: $name}) WHERE a.piece >= 0
DELETE a

// name: put_array
CREATE (:EvipathArray {
  collection: $collection, name: $name, piece: $piece, digest: $digest, data: $data
})

// name: put_step
CREATE (:EvipathStep {
  collection: $collection, number: $number, piece: $piece, entry: $entry, data: $data
})

// name: delete_steps
UNWIND $numbers AS number
MATCH (s:EvipathStep {collection: $collection, number: number}) WHERE s.piece >= 0
DELETE s

// name: delete_fits
MATCH (a:EvipathArray {collection: $collection}) WHERE a.name STARTS WITH 'fit/' AND a.piece >= 0
DELETE a

// name: drop_edges
MATCH (n:{Kind} {collection: $collection})
CALL (n) { MATCH (n)-[r]->() DELETE r } IN TRANSACTIONS OF 500 ROWS

// name: drop_nodes
MATCH (n:{Kind} {collection: $collection})
CALL (n) { DETACH DELETE n } IN TRANSACTIONS OF 2000 ROWS
