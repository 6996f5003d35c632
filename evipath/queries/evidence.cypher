// Saving predictions and their evidence. Nothing here is ever read back as a label.

// name: predicted_ids
MATCH (d:EvipathNode {collection: $collection}) WHERE d.id IS NOT NULL AND d.prediction IS NOT NULL
RETURN collect(d.id)

// name: clear_predictions
UNWIND $ids AS id
MATCH (d:EvipathNode {collection: $collection, id: id})
REMOVE d.prediction
WITH d
MATCH (d)-[r:PREDICTED|SUPPORTED_BY]->(other)
WHERE other.collection = $collection
  AND other:EvipathNode|EvipathClass|EvipathRule|EvipathTerm|EvipathPath
DELETE r

// name: put_predictions
UNWIND $predictions AS row
MATCH (d:EvipathNode {collection: $collection, id: row[0]}) WHERE d:EvipathDocument
SET d.prediction = row[1]
WITH d, row
UNWIND row[3] AS predicted
MATCH (c:EvipathClass {collection: $collection, name: predicted[0]})
CREATE (d)-[:PREDICTED {probability: predicted[1], method: row[2]}]->(c)

// name: put_rules
UNWIND $rules AS rule
WITH rule WHERE NOT EXISTS { (:EvipathRule {collection: $collection, key: rule.key}) }
MATCH (c:EvipathClass {collection: $collection, name: rule.class})
CREATE (r:EvipathRule{:Rule} {collection: $collection, key: rule.key})-[:IMPLIES]->(c)
SET r += rule.properties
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
CREATE (r)-[:REQUIRES]->(n)

// name: put_supports
UNWIND $supports AS row
MATCH (d:EvipathNode {collection: $collection, id: row[0]}) WHERE d:EvipathDocument
CALL (row) {
  MATCH (n:EvipathRule {collection: $collection, key: row[2]}) WHERE row[1] = 'rule' RETURN n
  UNION ALL
  MATCH (n:EvipathTerm {collection: $collection, name: row[2]}) WHERE row[1] = 'term' RETURN n
  UNION ALL
  MATCH (n:EvipathPath {collection: $collection, name: row[2]}) WHERE row[1] = 'path' RETURN n
  UNION ALL
  MATCH (n:EvipathNode {collection: $collection, id: row[2]}) WHERE row[1] = 'document' RETURN n
}
CREATE (d)-[s:SUPPORTED_BY]->(n)
SET s = row[3]

// name: drop_unused_rules
MATCH (r:EvipathRule {collection: $collection})
WHERE r.key IS NOT NULL AND NOT EXISTS { (r)<-[:SUPPORTED_BY]-() }
DETACH DELETE r
