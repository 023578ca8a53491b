; Declarations
[(class_definition name: (_) @name body: (_)? @body)
 (object_definition name: (_) @name body: (_)? @body)
 (given_definition name: (_) @name body: (with_template_body) @body)] @declare.class
(trait_definition name: (_) @name body: (_)? @body) @declare.trait
(enum_definition name: (_) @name body: (_)? @body) @declare.enum
(simple_enum_case name: (_) @name extend: (_)? @value) @declare.variant
(full_enum_case name: (_) @name) @declare.class
(type_definition name: (_) @name type: (_)? @type) @declare.type
[(function_definition name: (_) @name (parameters (parameter)* @parameter)*
   return_type: (_)? @type body: (_)? @body)
 (function_declaration name: (_) @name (parameters (parameter)* @parameter)*
   return_type: (_)? @type)] @declare.function
[(val_definition pattern: [(identifier) @name (identifiers (_)+ @name)] type: (_)? @type
   value: (_) @value)
 (var_definition pattern: [(identifier) @name (identifiers (_)+ @name)] type: (_)? @type
   value: (_) @value)
 (val_declaration name: (_)+ @name type: (_) @type)
 (var_declaration name: (_)+ @name type: (_) @type)
 (given_definition name: (_) @name return_type: (_) @type body: (_)? @value)] @declare.variable
(annotation name: (_) @name @type arguments: (_)* @value) @decorator
[(package_clause) (package_object) (import_declaration) (export_declaration) (self_type)
 (val_definition) (var_definition) (given_definition) (extension_definition)] @special
[(end_marker) (modifiers)] @skip

; Parameters
[(parameter name: (_) @name type: (repeated_parameter_type type: (_) @type))
 (class_parameter name: (_) @name type: (repeated_parameter_type type: (_) @type))] @rest
[(parameter name: (_) @name type: (_)? @type default_value: (_)? @value)
 (class_parameter name: (_) @name type: (_)? @type default_value: (_)? @value)
 (binding name: (_)? @name type: (_)? @type)] @parameter
[(covariant_type_parameter name: (_) @name bound: (upper_bound type: (_) @type)?)
 (contravariant_type_parameter name: (_) @name)] @type_parameter

; Statements and patterns
[(for_expression) (template_body)] @block
(assignment_expression left: (_) @target right: (_) @value) @assign
(return_expression (_)? @value) @return
[(block) (indented_block) (enumerator) (match_expression) (case_block) (indented_cases)
 (case_clause) (typed_pattern) (case_class_pattern) (capture_pattern) (infix_pattern)] @special
(tuple_pattern (_)* @value) @tuple

; Expressions and types
(identifier (#eq? @text "this")) @this
(identifier (#eq? @text "super")) @super
[(null_literal) (unit) (type_identifier (#eq? @text "Unit")) (identifier (#eq? @text "None"))]
  @nothing
[(identifier) (type_identifier) (wildcard)] @identifier
[(field_expression value: (_) @object field: (_) @name)
 (stable_identifier (_) @object (identifier) @name)
 (stable_type_identifier (_) @object (type_identifier) @name)] @member
(generic_function function: (identifier) @text type_arguments: (_ (_) @type)
  (#any-of? @text "implicitly" "summon")) @cast
(generic_function function: (field_expression value: (_) @value field: (_) @text)
  type_arguments: (_ (_) @type) (#eq? @text "asInstanceOf")) @cast
(infix_type operator: (_) @text right: (_) @value (#eq? @text "<:")) @same
[(generic_type type: (_) @name type_arguments: (_ (_)* @type_argument))
 (generic_function function: (_) @name type_arguments: (_ (_)* @type_argument))] @generic
[(call_expression) (lambda_expression) (colon_argument)] @special
(infix_expression left: (_) @object operator: (identifier) @name right: (_) @argument) @call
(postfix_expression (_) @object (identifier) @name) @member
(instance_expression
  [(type_identifier) @callee (generic_type) @callee (stable_type_identifier) @callee
   (compound_type base: (_) @callee extra: (_)* @also)]
  (arguments (_)* @argument)* (template_body)? @body) @new
(function_type parameter_types: (_ (_)* @parameter) return_type: (_) @type) @lambda
[(ascription_expression (_) @value type: (_) @type) (upper_bound type: (_) @type)
 (lower_bound type: (_) @type) (context_bound type: (_) @type)] @cast
(if_expression condition: (_) @also consequence: (_) @value alternative: (_)? @value) @either
[(compound_type (_)* @value)
 (infix_type left: (_) @value operator: (_) @text right: (_) @value (#eq? @text "&"))] @both
[(tuple_expression (_)* @value) (tuple_type (_)* @value)] @tuple
[(parenthesized_expression (_) @value) (lazy_parameter_type type: (_) @value)
 (annotated_type (_) @value)] @same
[(string) (interpolated_string_expression) (integer_literal) (floating_point_literal)
 (boolean_literal) (character_literal)] @primitive
