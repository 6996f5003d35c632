// Reading a collection. Every query is held to our own labels and to $collection.
// A row costs far more than a list item, so each returns few rows of long lists.

// name: collection
OPTIONAL MATCH (c:EvipathCollection {collection: $collection})
RETURN properties(c)

// name: count
MATCH (n:{Kind} {collection: $collection}) WHERE n.number >= 0
RETURN count(*)

// name: numbers
UNWIND $names AS name
MATCH (n:{Kind} {collection: $collection, {key}: name})
RETURN collect(name), collect(n.number)

// name: names
UNWIND $numbers AS number
MATCH (n:{Kind} {collection: $collection, number: number})
RETURN collect(number), collect(n.{key})

// name: all_names
MATCH (n:{Kind} {collection: $collection}) WHERE n.number >= 0
RETURN collect(n.number), collect(n.{key})

// name: document_numbers
UNWIND $numbers AS number
MATCH (d:EvipathNode {collection: $collection, number: number}) WHERE d:EvipathDocument
RETURN collect(number)

// name: all_document_numbers
MATCH (d:EvipathNode {collection: $collection}) WHERE d.number >= 0 AND d:EvipathDocument
RETURN collect(d.number)

// name: property
UNWIND $ids AS id
MATCH (d:EvipathNode {collection: $collection, id: id}) WHERE d[$property] IS NOT NULL
RETURN collect(id), collect(d[$property])

// name: all_property
MATCH (d:EvipathNode {collection: $collection}) WHERE d.id IS NOT NULL AND d[$property] IS NOT NULL
WITH d.number / 2000 AS batch, collect(d.id) AS ids, collect(d[$property]) AS values
RETURN ids, values

// name: labellings
// A class node that the user made counts too, once one of our documents is labelled with it.
UNWIND $ids AS id
MATCH (d:EvipathNode {collection: $collection, id: id}) WHERE d:EvipathDocument
RETURN collect([id, d.loaded, d.origin, d.turn, d.mark, [
  (d)-[:LABELLED]->(c:Class|EvipathClass)
  WHERE c.collection = $collection OR NOT c:EvipathClass | toStringOrNull(c.name)
]])

// name: marked
MATCH (d:EvipathNode {collection: $collection})
WHERE d.number >= 0 AND d.mark IS NOT NULL AND NOT EXISTS { (d)-[:LABELLED]->() }
RETURN d.mark, collect(d.number)

// name: class_dsets
MATCH (c:Class|EvipathClass) WHERE c.collection = $collection OR NOT c:EvipathClass
CALL (c) {
  MATCH (c)<-[:LABELLED]-(d:EvipathDocument) WHERE d.collection = $collection
  RETURN collect(d.number) AS members
}
WITH c, members WHERE members <> []
RETURN toStringOrNull(c.name), members

// name: broader_classes
MATCH (c:EvipathClass {collection: $collection})-[:BROADER]->(b:EvipathClass)
WHERE c.name IS NOT NULL AND b.collection = $collection
RETURN collect([c.name, b.name])

// name: listed_classes
MATCH (c:EvipathClass {collection: $collection}) WHERE c.name IS NOT NULL AND c.listed
RETURN collect([c.name, c.title, c.description])

// name: all_links
MATCH (source:EvipathNode {collection: $collection})-[:CITES]->(target:EvipathNode)
WHERE source.number >= 0 AND target.collection = $collection
RETURN collect(source.number * 4294967296 + target.number)

// name: packed_contents
// A copy of each document's edges, many times faster to read than the edges.
MATCH (d:EvipathNode {collection: $collection}) WHERE d.number >= 0 AND d[$property] IS NOT NULL
WITH d.number / 5000 AS batch, collect(d[$property]) AS packed
RETURN packed

// name: edge_count
// Counted from the far end, whose degree Neo4j keeps. It tells whether the copy still holds.
MATCH (n:{Kind} {collection: $collection}) WHERE n.number >= 0
RETURN sum(COUNT { (n)<-[:{TYPE}]-() })

// name: vocabulary_sizes
MATCH (t:EvipathTerm {collection: $collection}) WHERE t.number >= 0
UNWIND t.paths AS path
RETURN path, count(*)

// name: array_names
MATCH (a:EvipathArray {collection: $collection, piece: 0}) WHERE a.name STARTS WITH $prefix
RETURN a.name ORDER BY a.name

// name: array
MATCH (a:EvipathArray {collection: $collection, name: $name}) WHERE a.piece >= 0
RETURN a.data, a.digest ORDER BY a.piece

// name: steps
MATCH (s:EvipathStep {collection: $collection}) WHERE s.number >= 0 AND s.piece = 0
RETURN s.entry ORDER BY s.number DESC LIMIT $latest

// name: inverse
MATCH (s:EvipathStep {collection: $collection, number: $number}) WHERE s.piece >= 0
RETURN s.data ORDER BY s.piece
