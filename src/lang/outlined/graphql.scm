[(object_type_definition (name) @name (fields_definition)? @body)
 (object_type_extension (name) @name (fields_definition)? @body)
 (input_object_type_definition (name) @name (input_fields_definition)? @body)] @declare.struct
(interface_type_definition (name) @name (fields_definition)? @body) @declare.interface
(enum_type_definition (name) @name (enum_values_definition)? @body) @declare.enum
[(union_type_definition (name) @name) (scalar_type_definition (name) @name)] @declare.type
[(operation_definition (name) @name (selection_set) @body)
 (fragment_definition (fragment_name (name) @name) (selection_set) @body)] @declare.function
[(field_definition (name) @name) (input_value_definition (name) @name (default_value)? @value)]
  @declare.property
(enum_value_definition (enum_value (name) @name)) @declare.variant
(default_value (value) @value) @parameter
(name) @identifier
