nodes: [{name: UNKNOWN}, {name: GOAL}]
edges: [{source: UNKNOWN, target: GOAL}]
