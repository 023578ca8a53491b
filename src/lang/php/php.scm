; Declarations
(class_declaration name: (_) @name (base_clause (_) @base)?
  (class_interface_clause (_)* @implements)? body: (_) @body) @declare.class
(interface_declaration name: (_) @name (base_clause (_)* @base)? body: (_) @body) @declare.interface
(trait_declaration name: (_) @name body: (_) @body) @declare.trait
(enum_declaration name: (_) @name (class_interface_clause (_)* @implements)? body: (_) @body)
  @declare.enum
(enum_case name: (_) @name value: (_)? @value) @declare.variant
[(function_definition name: (_) @name parameters: (_ (_)* @parameter) return_type: (_)? @type
   body: (_) @body)
 (method_declaration name: (_) @name parameters: (_ (_)* @parameter) return_type: (_)? @type
   body: (_)? @body)] @declare.function
(property_declaration type: (_)? @type (property_element)+ @declarator) @declare.property
(const_declaration (const_element)+ @declarator) @declare.constant
[(property_element name: (_ (name) @name) default_value: (_)? @value)
 (const_element (name) @name (_) @value)] @declarator
(use_declaration [(name) (qualified_name)]+ @base (use_list)? @also) @mixin
(use_as_clause) @special
(attribute (_) @name @type parameters: (_)? @value) @decorator
[(namespace_definition) (namespace_use_declaration) (qualified_name)
 (require_expression) (require_once_expression) (include_expression) (include_once_expression)]
   @special
[(declare_statement) (text) (text_interpolation) (attribute_list)] @skip

; Parameters
[(simple_parameter type: (_)? @type name: (_) @name default_value: (_)? @value)
 (property_promotion_parameter type: (_)? @type name: (_) @name default_value: (_)? @value)]
   @parameter
(variadic_parameter type: (_)? @type name: (_) @name) @rest

; Statements
(assignment_expression left: (_) @target right: (_) @value) @assign
(augmented_assignment_expression left: (_) @target right: (_) @value) @update
(foreach_statement (_) @value [(pair (_) @name (_) @target) (_) @target] body: (_)? @body) @each
(catch_clause type: (_) @type name: (_)? @target body: (_) @body) @each
(return_statement (_)? @value) @return

; Expressions and types
(variable_name (name) @text (#eq? @text "this")) @this
(relative_scope "parent") @super
(relative_scope) @this_type
[(name) (variable_name)] @identifier
[(member_access_expression object: (_) @object name: (_) @name)
 (nullsafe_member_access_expression object: (_) @object name: (_) @name)
 (scoped_property_access_expression scope: (_) @object name: (_ (name) @name))
 (class_constant_access_expression (_) @object (name) @name)] @member
(function_call_expression function: (_) @callee arguments: (_ (_)* @argument)) @call
[(member_call_expression object: (_) @object name: (_) @name arguments: (_ (_)* @argument))
 (nullsafe_member_call_expression object: (_) @object name: (_) @name arguments: (_ (_)* @argument))
 (scoped_call_expression scope: (_) @object name: (_) @name arguments: (_ (_)* @argument))] @call
(object_creation_expression (anonymous_class (arguments (_)* @argument)?
  [(base_clause (_) @callee) (class_interface_clause (_) @callee)]? body: (_) @body)) @new
(object_creation_expression (_) @callee (arguments (_)* @argument)?) @new
[(anonymous_function parameters: (_ (_)* @parameter) return_type: (_)? @type body: (_) @body)
 (arrow_function parameters: (_ (_)* @parameter) return_type: (_)? @type body: (_) @body)] @lambda
(subscript_expression (_) @object (_)? @argument) @index
[(conditional_expression condition: (_) @also body: (_) @value alternative: (_) @value)
 (binary_expression left: (_) @value "??" right: (_) @value) (union_type (_)* @value)
 (type_list (_)* @value)] @either
(argument name: (_) @name ":" (_) @value) @keyword
[(argument (_) @value) (parenthesized_expression (_) @value)
 (clone_expression (_) @value)
 (named_type (_) @value) (optional_type (_) @value)] @same
(primitive_type (#eq? @text "static")) @this_type
(primitive_type (#any-of? @text "array" "iterable" "mixed" "object" "callable")) @skip
[(string) (encapsed_string) (integer) (float) (boolean) (primitive_type)] @primitive
(null) @nothing
