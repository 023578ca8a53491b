; Declarations
[(function_item name: (_) @name type_parameters: (_ (_)* @generic)? parameters: (_ (_)* @parameter)
   return_type: (_)? @type (where_clause)? @also body: (_) @body)
 (function_signature_item name: (_) @name type_parameters: (_ (_)* @generic)?
   parameters: (_ (_)* @parameter)
   return_type: (_)? @type (where_clause)? @also)] @declare.function
[(struct_item name: (_) @name type_parameters: (_ (_)* @generic)?
   body: [(field_declaration_list) @body (ordered_field_declaration_list) @also]?)
 (union_item name: (_) @name body: (_) @body)] @declare.struct
(enum_item name: (_) @name type_parameters: (_ (_)* @generic)? body: (_) @body) @declare.enum
(enum_variant name: (_) @name value: (_)? @value) @declare.variant
(field_declaration name: (_) @name type: (_) @type) @declare.property
(trait_item name: (_) @name type_parameters: (_ (_)* @generic)? bounds: (_ [(lifetime) (_) @base]*)?
  body: (_) @body) @declare.trait
(impl_item type_parameters: (_ (_)* @generic)? trait: (_)? @implements type: (_) @receiver
  (where_clause)? @also
  body: (_)? @body) @extension
[(type_item name: (_) @name type_parameters: (_ (_)* @generic)? type: (_) @type)
 (associated_type name: (_) @name bounds: (_)? @type)] @declare.type
[(const_item name: (_) @name type: (_) @type value: (_)? @value)
 (static_item name: (_) @name type: (_) @type value: (_)? @value)] @declare.constant
(mod_item name: (_) @name body: (_) @body) @declare.namespace
(attribute_item (attribute (_) @name)) @decorator
(where_predicate left: (_) @name bounds: (_) @type) @bound
[(mod_item) (use_declaration) (macro_definition) (macro_invocation) (token_tree) (crate) (super)
 (ordered_field_declaration_list) (bracketed_type) (shorthand_field_initializer)] @special
[(inner_attribute_item) (extern_crate_declaration) (lifetime) (lifetime_parameter) (label)
 (visibility_modifier)
 (mutable_specifier) (const_parameter) (range_pattern)] @skip

; Parameters
[(self_parameter) (parameter pattern: (self))] @this
(parameter pattern: [(_) @name "_"] type: (_) @type) @parameter
(type_parameter name: (_) @name bounds: (_)? @type default_type: (_)? @value) @type_parameter

; Statements and patterns
[(block) (unsafe_block) (while_expression)] @block
(let_declaration pattern: (_) @target type: (_)? @type value: (_)? @value alternative: (_)? @also)
  @bind
(let_condition pattern: (_) @target value: (_) @value) @bind
(for_expression pattern: (_) @target value: (_) @value body: (_) @body) @each
[(assignment_expression left: (_) @target right: (_) @value)
 (compound_assignment_expr left: (_) @target right: (_) @value)] @assign
(return_expression (_)? @value) @return
[(match_expression) (if_expression)] @special
(tuple_struct_pattern type: (_) @text (_) (_) @value (#any-of? @text "Some" "Ok")) @unwrap
[(tuple_struct_pattern) (struct_pattern)] @special
[(mut_pattern (mutable_specifier) (_) @value) (ref_pattern (_)* @value)
 (reference_pattern (_)* @value)] @same

; Expressions and types
(self) @special
[(identifier) (type_identifier) (shorthand_field_identifier)] @identifier
(field_expression value: (_) @object field: (_) @name) @member
[(scoped_identifier path: (_) @object name: (_) @name)
 (scoped_type_identifier path: (_) @object name: (_) @name)] @member
[(generic_type type: (_) @name type_arguments: (_ (_)* @type_argument))
 (generic_type_with_turbofish type: (_) @name type_arguments: (_ (_)* @type_argument))
 (generic_function function: (_) @name type_arguments: (_ (_)* @type_argument))] @generic
(call_expression function: (_) @callee arguments: (_ (_)* @argument)) @call
(struct_expression name: (_) @callee body: (_) @also) @call
[(closure_expression parameters: (_ (_)* @parameter) return_type: (_)? @type body: (_) @body)
 (function_type parameters: (_ (_)* @parameter) return_type: (_)? @type)] @lambda
(try_expression (_) @value) @unwrap
(index_expression (_) @object (_) @argument) @index
(type_cast_expression value: (_) @value type: (_) @type) @cast
[(reference_expression value: (_) @value) (reference_type type: (_) @value)
 (pointer_type type: (_) @value)
 (parenthesized_expression (_) @value) (await_expression (_) @value)
 (unary_expression "*" (_) @value)
 (abstract_type trait: (_) @value) (dynamic_type trait: (_) @value) (else_clause (_) @value)
 (type_binding type: (_) @value)] @same
(field_initializer field: (_) @name value: (_) @value) @entry
[(trait_bounds (_)* @value) (bounded_type (_)* @value)] @both
[(array_expression (_)* @value) (array_type element: (_) @value length: (_)? @also)] @list
[(tuple_expression (_)* @value) (tuple_type (_)* @value) (tuple_pattern [(_) "_"]* @value)] @tuple
[(string_literal) (raw_string_literal) (char_literal) (integer_literal) (float_literal)
 (boolean_literal) (primitive_type)] @primitive
[(unit_expression) (unit_type) (never_type)] @nothing
