// Saved queries for Neo4j Browser. A query's first comment is its name among the favourites.

// name: why
// Why this label
MATCH (d:EvipathNode {collection: $collection, id: $id})
OPTIONAL MATCH support = (d)-[s:SUPPORTED_BY]->(e:EvipathRule|EvipathTerm|EvipathPath|EvipathNode)
WHERE e.collection = d.collection AND (s.drawn <= 25 OR s.rank = 1)
RETURN s.weight AS weight, s.class AS class, s.text AS evidence, d AS document, support,
  [p = (d)-[:PREDICTED]->(:EvipathClass {collection: d.collection}) | p] AS predicted,
  [p = (e)-[:REQUIRES|IMPLIES]->(n:EvipathTerm|EvipathPath|EvipathNode|EvipathClass)
    WHERE n.collection = d.collection | p] AS rule,
  COLLECT {
    UNWIND s.route AS id
    MATCH p = (:EvipathNode {collection: d.collection, id: id})-[:CITES]-(n:EvipathNode)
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
MATCH (c:EvipathClass {collection: $collection, name: $label})
MATCH implies = (r:EvipathRule {collection: c.collection})-[:IMPLIES]->(c)
MATCH (:EvipathDocument {collection: c.collection})-[s:SUPPORTED_BY]->(r)
WITH r, implies, sum(abs(s.weight)) AS weight, count(s) AS documents
ORDER BY weight DESC, r.text LIMIT 10
RETURN weight, documents, r.text AS rule, implies,
  [p = (r)-[:REQUIRES]->(n:EvipathTerm|EvipathPath|EvipathNode)
    WHERE n.collection = r.collection | p] AS requires

// name: disagreements
// Predictions that disagree with labels
MATCH (d:EvipathDocument {collection: $collection})-[p:PREDICTED]->(c:EvipathClass)
WHERE c.collection = d.collection
WITH d, collect(c.name) AS predicted, max(p.probability) AS confidence,
  [(d)-[:LABELLED]->(given:EvipathClass {collection: d.collection}) | given.name] AS labelled
WHERE labelled <> []
  AND (any(c IN predicted WHERE NOT c IN labelled) OR any(c IN labelled WHERE NOT c IN predicted))
ORDER BY confidence DESC, d.id LIMIT 20
RETURN d.id AS id, d.title AS title, labelled, predicted, confidence,
  [p = (d)-[:PREDICTED|LABELLED]->(:EvipathClass {collection: d.collection}) | p] AS classes

// name: unsure
// The least sure predictions
MATCH path = (d:EvipathDocument {collection: $collection})-[p:PREDICTED]->(c:EvipathClass)
WHERE c.collection = d.collection
WITH d, collect(c.name) AS predicted, max(p.probability) AS confidence, collect(path) AS classes
RETURN d.id AS id, d.title AS title, predicted, confidence, classes
ORDER BY confidence, id LIMIT 20

// name: paths
// The tree of paths
MATCH (p:EvipathPath {collection: $collection})
RETURN p.name AS name,
  COUNT { (p)<-[:HAS_PATH]-(:EvipathDocument {collection: p.collection}) } AS documents,
  p AS path, [up = (p)-[:CHILD_OF]->(:EvipathPath {collection: p.collection}) | up] AS parent
ORDER BY name LIMIT 300
