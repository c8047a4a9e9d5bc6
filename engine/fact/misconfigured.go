package fact

// A Misconfigured is a resource of Terraform or CloudFormation that breaks a
// control's bound on one of its properties.
type Misconfigured struct {
	// Site is the property or, if that is missing, the resource.
	Site
	// Owner is the folder or file whose node answers for the resource. For a
	// resource in a Terraform module it is the file that calls the module.
	Owner string `json:"owner"`
	// Type is as the provider spells it, such as aws_db_instance.
	Type string `json:"type"`
	// Name is the resource's name in its template or module.
	Name     string `json:"name"`
	Property string `json:"property"`
	// Entry is the bound, as [Bound.String] states it.
	Entry   string `json:"entry"`
	Missing bool   `json:"missing,omitempty"`
	// Trace lists the variables and locals that the value came through.
	Trace []Step `json:"trace,omitempty"`
}
