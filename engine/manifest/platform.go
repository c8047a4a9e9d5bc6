package manifest

import (
	"cmp"
	"strings"

	"github.com/plumbgate/plumbgate/engine/summary"
)

// platform reads the deployment files of hosting platforms, and reports
// whether the document is one. A workload without a name is the program in
// the file's own folder.
func (r *reader) platform(root *node) bool {
	before := len(r.Workloads)
	deploy := func(name string, n, env *node) {
		if env != nil {
			r.deploy(summary.Workload{
				Name:  literal(name),
				Image: r.valueOf(cmp.Or(n.get("image"), n.get("Image")), inPod),
				Env:   r.environment(env, inPod),
				Span:  n.span,
			})
		}
	}
	for _, container := range root.all("containerDefinitions") { // Amazon ECS
		deploy(container.str("name"), container, container.get("environment"))
	}
	for _, application := range root.all("applications") { // Cloud Foundry
		deploy(application.str("name"), application, application.get("env"))
	}
	for _, service := range root.all("services") { // Render
		deploy(service.str("name"), service, service.get("envVars"))
	}
	for _, resource := range root.get("Resources").fields() { // CloudFormation and SAM
		for _, container := range resource.get("Properties").all("ContainerDefinitions") {
			deploy(container.str("Name"), container, container.get("Environment"))
		}
		r.function(resource)
	}
	for _, app := range root.all("apps") {
		r.daprApp(app)
	}
	deploy(root.str("service"), root, root.get("env_variables"))           // App Engine
	deploy(root.str("service"), root, root.get("provider", "environment")) // Serverless Framework
	if strings.HasPrefix(r.name, "fly.") {
		deploy(root.str("app"), root, root.get("env"))
	}
	return len(r.Workloads) > before
}

// function reads a Lambda function, which is built from the folder of its code.
func (r *reader) function(resource *node) {
	if env := resource.get("Properties", "Environment", "Variables"); env != nil {
		r.deploy(summary.Workload{
			Name: literal(resource.key), Context: literal(resource.str("Properties", "CodeUri")), Dockerfile: literal("Dockerfile"),
			Env: r.environment(env, inSettings), Span: resource.span,
		})
	}
}

// launchSettings reads the profiles with which .NET's tools start a project.
func (r *reader) launchSettings(root *node) {
	for _, profile := range root.get("profiles").fields() {
		w := summary.Workload{Env: r.environment(profile.get("environmentVariables"), inSettings), Span: profile.span}
		for url := range strings.SplitSeq(profile.str("applicationUrl"), ";") {
			if port := leadingName(url[strings.LastIndexByte(url, ':')+1:]); port != "" {
				w.Ports = append(w.Ports, literal(port))
			}
		}
		r.deploy(w)
	}
}

func (r *reader) procfile(text string) error {
	r.Format = summary.Deployment
	for number, line := range numberedLines(text) {
		if _, command, ok := strings.Cut(cutComment(line), ":"); ok {
			r.deploy(summary.Workload{Name: literal(""), Command: r.words(command, inShell, number, 0), Span: atLine(number)})
		}
	}
	return nil
}
