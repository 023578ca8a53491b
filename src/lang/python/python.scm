; Declarations
(class_definition name: (_) @name type_parameters: (_ (_)* @generic)? body: (_) @body
  superclasses: (argument_list [(identifier) @base (attribute) @base (subscript) @base (call) @base
  (_) @also]*)?) @declare.class
(function_definition name: (_) @name type_parameters: (_ (_)* @generic)?
  parameters: (_ (_)* @parameter)
  return_type: (_)? @type body: (_) @body) @declare.function
(type_alias_statement left: (type [(identifier) @name
  (generic_type (identifier) @name (_ (_)* @generic))])
  right: (_) @type) @declare.type
(decorator [(call function: (_) @name) (_) @name] @value) @decorator
[(import_statement) (import_from_statement) (case_pattern) (yield)] @special
[(future_import_statement) (global_statement) (nonlocal_statement) (keyword_separator)
 (positional_separator)] @skip

; Parameters
(typed_parameter (list_splat_pattern (_) @name) type: (_) @type) @rest
(typed_parameter (dictionary_splat_pattern (_) @name)) @rest
(typed_parameter (identifier) @name type: (_) @type) @parameter
(default_parameter name: (_) @name value: (_) @value) @parameter
(typed_default_parameter name: (_) @name type: (_) @type value: (_) @value) @parameter
[(list_splat_pattern (_) @name) (dictionary_splat_pattern (_) @name)] @rest

; Statements
(assignment left: (_) @target type: (_)? @type right: (_)? @value) @assign
(named_expression name: (_) @target value: (_) @value) @assign
(augmented_assignment left: (_) @target right: (_) @value) @update
(for_statement left: (_) @target right: (_) @value body: (_) @body alternative: (_)? @body) @each
(for_in_clause left: (_) @target right: (_) @value) @each
(as_pattern (_) @value alias: (_ (_) @target)) @bind
(return_statement (_)? @value) @return

; Expressions and types
(identifier) @identifier
(attribute attribute: (_) @text (#eq? @text "Self")) @this_type
(attribute object: (_) @object attribute: (_) @name) @member
(member_type (_) @object (identifier) @name) @member
(generic_type (identifier) @name (type_parameter (_)* @type_argument)) @generic
(call function: (identifier) @text (#eq? @text "super")) @super
(call function: (_) @callee arguments: [(argument_list (_)* @argument)
  (generator_expression) @argument]) @call
(lambda parameters: (_ (_)* @parameter)? body: (_) @body) @lambda
(subscript value: (_) @object subscript: (_)* @argument) @index
(await (_) @value) @await
[(parenthesized_expression (_) @value) (type (_) @value)] @same
(keyword_argument name: (_) @name value: (_) @value) @keyword
(conditional_expression (_) @value (_) @also (_) @value) @either
[(boolean_operator (_)* @value) (union_type (_)* @value)
 (binary_operator left: (_) @value "|" right: (_) @value)] @either
[(list (_)* @value) (set (_)* @value)] @list
[(list_comprehension body: (_) @value [(for_in_clause) (if_clause)]* @also)
 (set_comprehension body: (_) @value [(for_in_clause) (if_clause)]* @also)
 (generator_expression body: (_) @value [(for_in_clause) (if_clause)]* @also)] @list
[(tuple (_)* @value) (expression_list (_)* @value) (pattern_list (_)* @value)
 (tuple_pattern (_)* @value)] @tuple
[(dictionary) (dictionary_comprehension)] @map
[(string) (concatenated_string) (integer) (float) (true) (false) (comparison_operator)
 (not_operator)] @primitive
(none) @nothing
