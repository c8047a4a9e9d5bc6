package infra

import (
	"cmp"
	"strings"

	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/engine/spell"
)

// A resource is one that a template or a module declares, or looks up.
type resource struct {
	typeInfo
	// typ is as the format spells it, and label is the resource's name in its file.
	typ, label string
	// address tells it from others of its type and label: it names the modules or
	// stacks above it.
	address string
	// isLookup marks a data source or a module from a registry, whose properties are
	// not those of any one resource.
	isLookup bool
	props    *value
	at       fact.Site
	// callers are the places that call the modules or stacks above it, the nearest first.
	callers []fact.Step
	// dir is the folder that its relative paths start at.
	dir string
}

// A class is the part that a resource plays in the wiring.
type class uint8

const (
	other class = iota
	asset
	function
	alias // of a function
	task
	role
	managedPolicy
	inlinePolicy
	attachment     // of a managed policy to a role
	resourcePolicy // on an asset, naming the roles that may use it
	policyDocument
	eventSource
	subscription
	notification
	eventRule
	destinations
	connector
	archive
	parameter
)

// A typeInfo is what is known of a type of resource.
type typeInfo struct {
	class class
	// nameKey is the property that names it, besides "name".
	nameKey string
	// arn is the format of its ARN after the partition, with NAME for its name.
	arn     string
	service string
	kind    fact.AssetKind
}

// infoOf knows each type under its names in Terraform, CloudFormation and SAM, and
// as a module of terraform-aws-modules.
func infoOf(typ string) typeInfo {
	switch typ {
	case "aws_sqs_queue", "AWS::SQS::Queue", "terraform-aws-modules/sqs/aws":
		return typeInfo{asset, "QueueName", "sqs:{}:{}:NAME", "sqs", fact.Queue}
	case "aws_sns_topic", "AWS::SNS::Topic", "terraform-aws-modules/sns/aws":
		return typeInfo{asset, "TopicName", "sns:{}:{}:NAME", "sns", fact.Topic}
	case "aws_kinesis_stream", "AWS::Kinesis::Stream":
		return typeInfo{asset, "", "kinesis:{}:{}:stream/NAME", "kinesis", fact.Topic}
	case "aws_cloudwatch_event_bus", "AWS::Events::EventBus":
		return typeInfo{asset, "", "events:{}:{}:event-bus/NAME", "events", fact.Topic}
	case "aws_dynamodb_table", "AWS::DynamoDB::Table", "AWS::DynamoDB::GlobalTable", "AWS::Serverless::SimpleTable", "terraform-aws-modules/dynamodb-table/aws":
		return typeInfo{asset, "TableName", "dynamodb:{}:{}:table/NAME", "dynamodb", fact.Table}
	case "aws_s3_bucket", "terraform-aws-modules/s3-bucket/aws":
		return typeInfo{asset, "bucket", "s3:::NAME", "s3", fact.Bucket}
	case "AWS::S3::Bucket":
		return typeInfo{asset, "BucketName", "s3:::NAME", "s3", fact.Bucket}
	case "google_pubsub_topic":
		return typeInfo{class: asset, service: "pubsub", kind: fact.Topic}
	case "google_pubsub_subscription":
		return typeInfo{class: asset, service: "pubsub", kind: fact.Queue}
	case "google_storage_bucket":
		return typeInfo{class: asset, service: "gcs", kind: fact.Bucket}
	case "azurerm_servicebus_topic":
		return typeInfo{class: asset, service: "servicebus", kind: fact.Topic}
	case "azurerm_servicebus_queue":
		return typeInfo{class: asset, service: "servicebus", kind: fact.Queue}
	case "azurerm_storage_container":
		return typeInfo{class: asset, service: "blob", kind: fact.Bucket}
	case "aws_lambda_function", "AWS::Lambda::Function", samFunction, "terraform-aws-modules/lambda/aws":
		return typeInfo{class: function, nameKey: "FunctionName", arn: "lambda:{}:{}:function:NAME"}
	case "aws_lambda_alias", "AWS::Lambda::Alias", "AWS::Lambda::Version":
		return typeInfo{class: alias}
	case "aws_ecs_task_definition", "AWS::ECS::TaskDefinition":
		return typeInfo{class: task, nameKey: "family"}
	case "aws_iam_role", "AWS::IAM::Role":
		return typeInfo{class: role, nameKey: "RoleName", arn: "iam::{}:role/NAME"}
	case "aws_iam_policy", "AWS::IAM::ManagedPolicy":
		return typeInfo{class: managedPolicy, nameKey: "ManagedPolicyName", arn: "iam::{}:policy/NAME"}
	case "aws_iam_role_policy", "AWS::IAM::Policy", "AWS::IAM::RolePolicy":
		return typeInfo{class: inlinePolicy}
	case "aws_iam_role_policy_attachment", "aws_iam_policy_attachment", "aws_iam_role_policy_attachments_exclusive":
		return typeInfo{class: attachment}
	case "aws_s3_bucket_policy", "aws_sqs_queue_policy", "aws_sns_topic_policy", "aws_dynamodb_resource_policy",
		"AWS::S3::BucketPolicy", "AWS::SQS::QueuePolicy", "AWS::SNS::TopicPolicy":
		return typeInfo{class: resourcePolicy}
	case "aws_iam_policy_document":
		return typeInfo{class: policyDocument}
	case "aws_lambda_event_source_mapping", "AWS::Lambda::EventSourceMapping":
		return typeInfo{class: eventSource}
	case "aws_sns_topic_subscription", "AWS::SNS::Subscription":
		return typeInfo{class: subscription}
	case "aws_s3_bucket_notification":
		return typeInfo{class: notification}
	case "aws_cloudwatch_event_target", "AWS::Events::Rule":
		return typeInfo{class: eventRule}
	case "aws_lambda_function_event_invoke_config", "AWS::Lambda::EventInvokeConfig":
		return typeInfo{class: destinations}
	case "AWS::Serverless::Connector":
		return typeInfo{class: connector}
	case "archive_file", "aws_s3_object", "aws_s3_bucket_object":
		return typeInfo{class: archive}
	case "aws_ssm_parameter", "AWS::SSM::Parameter":
		return typeInfo{class: parameter}
	case "aws_ecr_repository", "AWS::ECR::Repository":
		return typeInfo{nameKey: "RepositoryName"}
	}
	return typeInfo{}
}

const samFunction = "AWS::Serverless::Function"

func (r *reader) add(res *resource) *resource {
	res.typeInfo = infoOf(res.typ)
	r.resources, r.byClass[res.class] = append(r.resources, res), append(r.byClass[res.class], res)
	return res
}

// name is what the resource is called once deployed.
func (res *resource) name() *value {
	if name := res.props.get(res.nameKey, "name"); name != nil {
		// The module for SQS adds the ending that a FIFO queue must have.
		if res.isLookup && res.props.get("fifo_queue").String() == "true" && !strings.HasSuffix(name.text, ".fifo") {
			return enclose("", name, ".fifo")
		}
		return name
	}
	if prefix := res.props.get("name_prefix", "bucket_prefix"); prefix != nil {
		return enclose("", prefix, fact.Hole)
	}
	return text(strings.TrimPrefix(res.address+"-"+res.label, "-"), res.at)
}

// attribute returns what a reference to the resource yields, such as its arn or
// QueueUrl. The empty key is CloudFormation's Ref, which is Terraform's id.
func (res *resource) attribute(key string, at fact.Site) *value {
	v := res.attributeAsDeclared(key).usedAt(at, "declares "+res.typ+" "+res.label)
	v.resource = res
	return v
}

func (res *resource) attributeAsDeclared(key string) *value {
	last := spell.Last(spell.Words(key))
	isIdentity := key == "" || last == "id"
	switch {
	case res.class == policyDocument:
		return res.props
	case res.service == "sqs" && (isIdentity || last == "url"):
		return enclose("https://sqs.{}.amazonaws.com/{}/", res.name(), "")
	case last == "arn" && res.arn != "", isIdentity && (res.service == "sns" || res.class == managedPolicy):
		before, after, _ := strings.Cut(res.arn, "NAME")
		return enclose("arn:aws:"+before, res.name(), after)
	case res.nameKey == "RepositoryName" && (last == "url" || last == "uri"):
		return enclose(fact.Hole+"/", res.name(), "")
	}
	isNameKey := key == "name" || res.nameKey != "" && strings.HasSuffix(spell.Fold(key), spell.Fold(res.nameKey))
	isNameOutput := res.isModule() && last == "name"
	isName := isIdentity || isNameKey || isNameOutput
	if isName && (res.arn != "" || res.class == asset || res.class == parameter) {
		return res.name()
	}
	return cmp.Or(res.props.get(key), unknown(res.at))
}

func (res *resource) isModule() bool { return strings.Contains(res.typ, "/") }

// find returns the resource of a class that a value refers to: by being one of its
// attributes, or else by having its name or ARN.
func (r *reader) find(v *value, want class) *resource {
	for hops := 0; v != nil && v.resource != nil && v.resource.class == alias && hops < 2; hops++ {
		v = v.resource.props.get("FunctionName")
	}
	if v == nil {
		return nil
	}
	if target := v.resource; target != nil && target.isSource(want) {
		return target
	}
	name := nameIn(v.text)
	if spell.Fold(name) == "" {
		return nil
	}
	for _, candidate := range r.byClass[want] {
		if candidate.isSource(want) && candidate.name().text == name {
			return candidate
		}
	}
	return nil
}

// isSource reports whether the resource declares something of a class. A module for
// a function declares its role too.
func (res *resource) isSource(want class) bool {
	if res.isModule() {
		return res.class == want || res.class == function && want == role
	}
	return res.class == want && !res.isLookup
}

// nameIn returns the name in the ARN of a function, a role or a policy.
func nameIn(arn string) string {
	if !strings.HasPrefix(arn, "arn:") {
		return arn
	}
	if _, name, isFunction := strings.Cut(arn, ":function:"); isFunction {
		name, _, _ = strings.Cut(name, ":")
		return name
	}
	return arn[strings.LastIndexByte(arn, '/')+1:]
}

// storedParameter returns the value of the one parameter of Systems Manager that
// has a name. A hole in the name, such as a stage, matches anything.
func (r *reader) storedParameter(name *value) *value {
	var found []*resource
	pattern := strings.ReplaceAll(name.String(), fact.Hole, "*")
	for _, candidate := range r.byClass[parameter] {
		declared := candidate.name().text
		matches := fact.MatchName(pattern, declared) || fact.MatchName(strings.ReplaceAll(declared, fact.Hole, "*"), name.text)
		if !candidate.isLookup && spell.Fold(pattern) != "" && spell.Fold(declared) != "" && matches {
			found = append(found, candidate)
		}
	}
	if len(found) != 1 {
		return unknown(name.at).from(name)
	}
	stored := cmp.Or(found[0].props.get("value", "insecure_value"), unknown(found[0].at))
	return stored.usedAt(name.at, "stores the parameter "+found[0].label).from(name)
}
