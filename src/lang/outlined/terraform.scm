(block (identifier) @name (block_start) @body (#eq? @name "locals")) @declare.namespace
; A block goes by its last label, as `aws_s3_bucket.logs` does by `logs`.
[(block (string_lit) (string_lit (template_literal) @name) (block_start) @body)
 (block (string_lit (template_literal) @name) (block_start) @body)
 (block (identifier) @name (block_start) @body)
 (attribute (identifier) @name (expression) @value)] @declare.variable
[(variable_expr (identifier) @name) (get_attr (identifier) @name)] @identifier
