// A graph of the user's own. Its names are parameters. Our nodes may carry the same plain label,
// so each query leaves out those with a label that starts with Evipath.

// name: node_labels
CALL db.labels() YIELD label WHERE NOT label STARTS WITH 'Evipath'
  AND EXISTS { MATCH (n:$(label)) WHERE none(l IN labels(n) WHERE l STARTS WITH 'Evipath') }
RETURN label ORDER BY label

// name: properties
MATCH (n:$($label)) WHERE none(l IN labels(n) WHERE l STARTS WITH 'Evipath')
UNWIND keys(n) AS key
RETURN DISTINCT key ORDER BY key

// name: nodes
MATCH (n:$($label)) WHERE none(l IN labels(n) WHERE l STARTS WITH 'Evipath')
RETURN elementId(n), n[$id], [key IN $keys | n[key]]

// name: links
MATCH (n:$($label)) WHERE none(l IN labels(n) WHERE l STARTS WITH 'Evipath')
MATCH (n)-[link]->(cited)
WHERE type(link) = $type AND $label IN labels(cited)
  AND none(l IN labels(cited) WHERE l STARTS WITH 'Evipath')
RETURN n[$id], collect(cited[$id])

// name: link_types
MATCH (n:$($label)) WHERE none(l IN labels(n) WHERE l STARTS WITH 'Evipath')
MATCH (n)-[link]->(cited)
WHERE $label IN labels(cited) AND none(l IN labels(cited) WHERE l STARTS WITH 'Evipath')
RETURN DISTINCT type(link) AS type ORDER BY type

// name: write_back
// A deleted node's element id can be given to another, so the node is checked again.
UNWIND $rows AS row
MATCH (n) WHERE elementId(n) = row[0] AND n[$id] = row[1] AND $label IN labels(n)
SET n.evipath_label = row[2], n.evipath_confidence = row[3]
RETURN count(n)
