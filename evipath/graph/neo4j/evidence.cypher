// Saving predictions and their evidence. Nothing here is ever read back as a label.

// name: predicted_ids
MATCH (d:EvipathNode {collection: $collection}) WHERE d.id IS NOT NULL AND d.prediction IS NOT NULL
RETURN collect(d.id)

// name: clear_predictions
UNWIND $ids AS id
MATCH (d:EvipathNode {collection: $collection, id: id})
REMOVE d.prediction
WITH d
CALL (d) {
  MATCH (d)-[:EXPLAINED_BY]->(x:EvipathPrediction {collection: $collection}) DETACH DELETE x
}
MATCH (d)-[r:PREDICTED|SUPPORTED_BY]->(other)
WHERE other.collection = $collection
  AND other:EvipathNode|EvipathClass|EvipathRule|EvipathTerm|EvipathPath
DELETE r

// name: put_predictions
// Browser draws all relationships among the nodes of a picture. So evidence starts from a node
// of its own, which is in no other document's picture.
UNWIND $predictions AS row
MATCH (d:EvipathNode {collection: $collection, id: row[0]}) WHERE d:EvipathDocument
SET d.prediction = row[1]
CREATE (d)-[:EXPLAINED_BY]->(x:EvipathPrediction {
  collection: $collection, id: d.id, name: 'no label'
})
WITH d, x, row
UNWIND row[3] AS predicted
MATCH (c:EvipathClass {collection: $collection, name: predicted[0]})
CREATE (d)-[:PREDICTED {probability: predicted[1], method: row[2]}]->(c)
WITH x, collect(coalesce(c.title, c.name)) AS names
SET x.name = reduce(text = head(names), name IN tail(names) | text + '; ' + name)

// name: put_rules
// A rule that is there already may have lost a term or document that has since come back.
UNWIND $rules AS rule
MATCH (c:EvipathClass {collection: $collection, name: rule.class})
MERGE (r:EvipathRule {collection: $collection, key: rule.key})
ON CREATE SET r:EvipathRule{:Rule}
SET r += rule.properties
MERGE (r)-[:IMPLIES]->(c)
WITH r, rule
UNWIND rule.ends AS end
CALL (end) {
  MATCH (n:EvipathTerm {collection: $collection, name: end[1]}) WHERE end[0] = 'term' RETURN n
  UNION ALL
  MATCH (n:EvipathPath {collection: $collection, name: end[1]}) WHERE end[0] = 'path' RETURN n
  UNION ALL
  MATCH (n:EvipathNode {collection: $collection, id: end[1]}) WHERE end[0] = 'document' RETURN n
}
WITH DISTINCT r, n
MERGE (r)-[:REQUIRES]->(n)

// name: put_supports
UNWIND $supports AS row
MATCH (d:EvipathNode {collection: $collection, id: row[0]})-[:EXPLAINED_BY]->(x:EvipathPrediction)
CALL (row) {
  MATCH (n:EvipathRule {collection: $collection, key: row[2]}) WHERE row[1] = 'rule' RETURN n
  UNION ALL
  MATCH (n:EvipathTerm {collection: $collection, name: row[2]}) WHERE row[1] = 'term' RETURN n
  UNION ALL
  MATCH (n:EvipathPath {collection: $collection, name: row[2]}) WHERE row[1] = 'path' RETURN n
  UNION ALL
  MATCH (n:EvipathNode {collection: $collection, id: row[2]}) WHERE row[1] = 'document' RETURN n
}
CREATE (x)-[s:SUPPORTED_BY]->(n)
SET s = row[3]

// name: drop_unused_rules
MATCH (r:EvipathRule {collection: $collection})
WHERE r.key IS NOT NULL AND NOT EXISTS { (r)<-[:SUPPORTED_BY]-() }
DETACH DELETE r

// name: setting
SHOW SETTINGS YIELD name, value WHERE name = $name
RETURN value

// name: examples
// A document and a class for the saved queries to start with: predicted ones, if there are any.
CALL () {
  MATCH (d:EvipathDocument {collection: $collection})
  WITH d ORDER BY d.prediction IS NULL, d.id LIMIT 1
  RETURN collect(d.id)[0] AS id
}
CALL () {
  MATCH (c:EvipathClass {collection: $collection})
  WITH c ORDER BY COUNT { (c)<-[:IMPLIES]-() } DESC, c.name LIMIT 1
  RETURN collect(c.name)[0] AS label
}
RETURN coalesce(id, 'ID'), coalesce(label, 'CLASS')
