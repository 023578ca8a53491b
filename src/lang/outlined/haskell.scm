[(data_type name: (_) @name constructors: (_)? @body) (newtype name: (_) @name)
 (type_synonym name: (_) @name)] @declare.type
(class name: (_) @name declarations: (_)? @body) @declare.interface
(instance name: (_) @name declarations: (_)? @body) @declare.class
[(signature name: (variable) @name @also)
 (function name: (variable) @name @also match: (_) @body)
 (bind name: (variable) @name @also match: (_) @body)] @declare.function
(apply function: [(variable) @name (qualified id: (variable) @name)]) @call
[(variable) (name) (constructor)] @identifier
