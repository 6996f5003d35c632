// Saved queries for Neo4j Browser. A query's first comment is its name among the favourites.

// name: why
// Why this label
WITH $id AS id
OPTIONAL MATCH predicted = (d:EvipathNode {collection: $collection, id: id})
  -[:EXPLAINED_BY]->(x:EvipathPrediction)
OPTIONAL MATCH support = (x)-[s:SUPPORTED_BY]->(e:EvipathRule|EvipathTerm|EvipathPath|EvipathNode)
WHERE e.collection = d.collection AND (s.drawn <= 25 OR s.rank = 1)
RETURN s.weight AS weight, s.class AS class,
  CASE WHEN x IS NULL THEN 'Nothing is saved for this id: explain it with --browser first.'
    ELSE s.text END AS evidence, predicted, support,
  [p = (e)-[:REQUIRES]->(n:EvipathTerm|EvipathPath|EvipathNode)
    WHERE n.collection = d.collection | p] AS rule,
  COLLECT {
    UNWIND s.route AS hop
    MATCH p = (:EvipathNode {collection: d.collection, id: hop})-[:CITES]-(n:EvipathNode)
    WHERE n = d OR n.collection = d.collection AND n.id IN s.route RETURN p
  } AS hops
ORDER BY s.rank

// name: neighbourhood
// A document's neighbourhood
// {1,2} is one to two hops. Write -[:CITES]-> for what it cites, <-[:CITES]- for what cites it.
MATCH (d:EvipathNode {collection: $collection, id: $id})
MATCH p = ANY SHORTEST
  (d) (()-[:CITES]-(step:EvipathNode WHERE step.collection = $collection)){1,2} (other)
WHERE other <> d
RETURN length(p) AS hops, other.id AS id, other.title AS title, p AS route
ORDER BY hops, id LIMIT 24

// name: rules
// A class's strongest rules
// A rule's weight is negative where its class is the runner-up.
CALL () {
  MATCH (c:EvipathClass {collection: $collection, name: $label})
  MATCH (r:EvipathRule {collection: c.collection})-[:IMPLIES]->(c)
  MATCH (:EvipathPrediction {collection: c.collection})-[s:SUPPORTED_BY]->(r)
  WITH c, r, s ORDER BY r.cover DESC, r.count DESC, r.text
  WITH c, r.family AS family, collect(r)[0] AS r, sum(abs(s.weight)) AS weight, count(s) AS documents
  ORDER BY weight DESC, r.text LIMIT 10
  RETURN collect({rule: r, class: c, weight: weight, documents: documents}) AS rows
}
UNWIND CASE rows WHEN [] THEN [null] ELSE rows END AS row
WITH row, row.rule AS r, row.class AS c
OPTIONAL MATCH implies = (r)-[:IMPLIES]->(c)
RETURN row.weight AS weight, row.documents AS documents,
  coalesce(r.text, 'No rule is saved for this class: classify with --method rules --save.') AS rule,
  implies,
  [p = (r)-[:REQUIRES]->(n:EvipathTerm|EvipathPath|EvipathNode)
    WHERE n.collection = r.collection | p] AS requires
ORDER BY weight DESC, rule

// name: disagreements
// Predictions that disagree with labels
CALL () {
  MATCH (d:EvipathDocument {collection: $collection})-[p:PREDICTED]->(c:EvipathClass)
  WHERE c.collection = d.collection
  WITH d, collect(c.name) AS predicted, max(p.probability) AS confidence,
    [(d)-[:LABELLED]->(given:EvipathClass {collection: d.collection}) | given.name] AS labelled
  WHERE labelled <> []
    AND (any(c IN predicted WHERE NOT c IN labelled) OR any(c IN labelled WHERE NOT c IN predicted))
  ORDER BY confidence DESC, d.id LIMIT 20
  RETURN collect(d {.id, .title, labelled, predicted, confidence}) AS rows
}
UNWIND CASE rows WHEN [] THEN [{
  title: 'No saved prediction disagrees. To check labelled documents, classify their ids with --save.'
}] ELSE rows END AS row
RETURN row.id AS id, row.title AS title, row.labelled AS labelled, row.predicted AS predicted,
  row.confidence AS confidence

// name: unsure
// The least sure predictions
CALL () {
  MATCH (d:EvipathDocument {collection: $collection})-[p:PREDICTED]->(c:EvipathClass)
  WHERE c.collection = d.collection
  WITH d, collect(c.name) AS predicted, max(p.probability) AS confidence
  ORDER BY confidence, d.id LIMIT 20
  RETURN collect(d {.id, .title, predicted, confidence}) AS rows
}
UNWIND CASE rows WHEN [] THEN [{title: 'No prediction is saved: classify with --save first.'}]
  ELSE rows END AS row
RETURN row.id AS id, row.title AS title, row.predicted AS predicted, row.confidence AS confidence

// name: paths
// The tree of paths
MATCH (p:EvipathPath {collection: $collection})
RETURN p.name AS name,
  COUNT { (p)<-[:HAS_PATH]-(:EvipathDocument {collection: p.collection}) } AS documents,
  p AS path, [up = (p)-[:CHILD_OF]->(:EvipathPath {collection: p.collection}) | up] AS parent
ORDER BY name LIMIT 300
