package infra

import (
	"cmp"
	"slices"
	"strings"

	"github.com/plumbgate/plumbgate/engine/fact"
)

// A dataService is one of AWS's that holds data, and the actions that read and
// write it. Those that only describe or tag an asset are neither.
type dataService struct {
	name string
	kind fact.AssetKind
	// prefix starts the last field of an asset's ARN.
	prefix        string
	reads, writes string
}

var dataServices = []dataService{
	{"s3", fact.Bucket, "",
		"GetObject GetObjectVersion GetObjectAttributes ListBucket ListBucketVersions",
		"PutObject PutObjectAcl DeleteObject DeleteObjectVersion RestoreObject ReplicateObject CreateBucket DeleteBucket PutBucketPolicy PutBucketAcl PutLifecycleConfiguration"},
	{"sqs", fact.Queue, "",
		"ReceiveMessage DeleteMessage DeleteMessageBatch ChangeMessageVisibility",
		"SendMessage SendMessageBatch PurgeQueue CreateQueue DeleteQueue SetQueueAttributes"},
	{"sns", fact.Topic, "", "Subscribe", "Publish CreateTopic DeleteTopic SetTopicAttributes"},
	{"dynamodb", fact.Table, "table/",
		"GetItem BatchGetItem Query Scan ConditionCheckItem TransactGetItems PartiQLSelect GetRecords GetShardIterator ExportTableToPointInTime",
		"PutItem UpdateItem DeleteItem BatchWriteItem TransactWriteItems PartiQLInsert PartiQLUpdate PartiQLDelete CreateTable UpdateTable DeleteTable"},
	{"kinesis", fact.Topic, "stream/", "GetRecords GetShardIterator SubscribeToShard", "PutRecord PutRecords CreateStream DeleteStream"},
	{"events", fact.Topic, "event-bus/", "", "PutEvents DeleteEventBus"},
}

// covers reports whether the resource of a statement can be one of the service's assets.
func (s dataService) covers(resource string) bool {
	fields := strings.SplitN(strings.ReplaceAll(resource, fact.Hole, "*"), ":", 6)
	if fields[0] != "arn" {
		return strings.HasPrefix(fields[0], "*")
	}
	if len(fields) < 6 {
		return strings.HasSuffix(fields[len(fields)-1], "*") && (len(fields) < 3 || fact.MatchName(fields[2], s.name))
	}
	return fact.MatchName(fields[2], s.name) && (strings.HasPrefix(fields[5], s.prefix) || strings.HasPrefix(fields[5], "*"))
}

// firstAllowing returns the pattern that allows one of some actions, or nil. With
// except, the patterns are a NotAction, and allow whatever they do not match.
func (s dataService) firstAllowing(actions string, patterns *value, except bool) *value {
	for action := range strings.FieldsSeq(strings.ToLower(actions)) {
		i := slices.IndexFunc(patterns.each(), func(pattern *value) bool {
			return fact.MatchName(strings.ReplaceAll(strings.ToLower(pattern.text), "?", "*"), s.name+":"+action)
		})
		switch {
		case except && i < 0:
			return patterns
		case !except && i >= 0:
			return patterns.each()[i]
		}
	}
	return nil
}

// grantFrom finds what a resource allows to the workloads that it bears on.
func (w *wiring) grantFrom(res *resource) {
	props := res.props
	switch res.class {
	case function, role:
		for _, h := range w.holders[res] {
			w.attachAll(h.through(res.callers), props, "Policies", "inline_policy", "ManagedPolicyArns", "policy", "policy_json", "policy_jsons")
			for _, statement := range entries(props.get("policy_statements"), false) {
				h.allow(statement)
			}
		}
	case managedPolicy, inlinePolicy, attachment:
		for _, assumed := range props.get("Role", "Roles", "RoleName").each() {
			for _, h := range w.holders[w.find(assumed, role)] {
				h = h.through(slices.Concat(assumed.steps("attaches the policy to the role"), res.callers))
				w.attachAll(h, props, "PolicyDocument", "policy", "policy_arn", "policy_arns")
			}
		}
	case resourcePolicy:
		for _, statement := range statementsOf(props.get("PolicyDocument", "policy"), 0) {
			for _, principal := range principalsOf(statement) {
				for _, h := range w.holders[w.find(principal, role)] {
					h.through(principal.steps("names the role")).allow(ofAsset(statement, props))
				}
			}
		}
	}
}

func (h holder) through(steps []fact.Step) holder {
	return holder{h.Workload, slices.Concat(steps, h.trace)}
}

func principalsOf(statement *value) []*value {
	principals := statement.get("Principal").get("AWS").each()
	for _, block := range statement.get("principals").each() {
		principals = append(principals, block.get("identifiers").each()...)
	}
	return principals
}

// ofAsset narrows a statement on * to the asset whose own policy it is in.
func ofAsset(statement, policy *value) *value {
	if resources := statement.get("Resource", "resources").only(); resources != nil && resources.text != "*" {
		return statement
	}
	var narrowed record
	narrowed.merge(statement)
	var assets []*value
	for _, target := range policy.get("bucket", "queue_url", "Queues", "Topics", "arn", "resource_arn").each() {
		if target.resource != nil {
			target = target.resource.attribute("arn", target.at)
		}
		assets = append(assets, target)
	}
	narrowed.set("Resource", list(assets, statement.at))
	return narrowed.object(statement.at)
}

func (w *wiring) attachAll(h holder, props *value, keys ...string) {
	for _, key := range keys {
		for _, policy := range props.get(key).each() {
			w.attach(h, policy)
		}
	}
}

// attach reads a policy in any of its forms: a document, one statement, a name and a
// document, a template of SAM, or the ARN of a managed policy.
func (w *wiring) attach(h holder, policy *value) {
	isDocument := policy.is(textKind) && strings.HasPrefix(strings.TrimSpace(policy.text), "{") && !strings.HasPrefix(policy.text, fact.Hole)
	if policy.is(textKind) && !isDocument {
		if managed := w.find(policy, managedPolicy); managed != nil {
			h, policy = h.through(policy.steps("attaches the policy")), managed.props.get("PolicyDocument", "policy")
		} else {
			h.allowEverywhere(awsManagedActions(nameIn(policy.text)), policy)
			return
		}
	}
	for name, arguments := range policy.members() {
		if kind, direction := samTemplate(name); kind != "" {
			target := arguments.get("TableName", "QueueName", "TopicName", "BucketName", "EventBusName", "StreamName")
			h.add(fact.Access{Kind: kind, Direction: direction, Means: fact.Permission}, target, arguments.steps("is the template "+name))
		}
	}
	for _, statement := range statementsOf(cmp.Or(policy.get("PolicyDocument", "policy"), policy), 0) {
		h.allow(statement)
	}
}

func statementsOf(document *value, depth int) []*value {
	if document = structured(document); document.isUnknown() || depth > maxNesting {
		return nil
	}
	if document.get("Action", "NotAction") != nil {
		return []*value{document}
	}
	statements := document.get("Statement").each()
	for _, key := range []string{"source_policy_documents", "override_policy_documents"} {
		for _, other := range document.get(key).each() {
			if other.resource == nil || other.resource != document.resource {
				statements = append(statements, statementsOf(other, depth+1)...)
			}
		}
	}
	return statements
}

// allow reads one statement. A Deny takes nothing back, and neither does a condition.
func (h holder) allow(statement *value) {
	if strings.EqualFold(statement.get("Effect").String(), "Deny") {
		return
	}
	resources := statement.get("Resource", "resources")
	if excepted := statement.get("NotResource", "not_resources"); resources == nil && excepted != nil {
		resources = text("*", excepted.at)
	}
	actions, except := statement.get("Action", "actions"), false
	if actions == nil {
		actions, except = statement.get("NotAction", "not_actions"), true
	}
	if actions != nil && !actions.isUnknown() {
		h.through(statement.get("Effect").steps("is the effect")).allowOn(actions, except, resources)
	}
}

func (h holder) allowOn(actions *value, except bool, resources *value) {
	for _, s := range dataServices {
		for _, direction := range fact.ReadWrite.Each() {
			listed := map[fact.Direction]string{fact.Read: s.reads, fact.Write: s.writes}[direction]
			action := s.firstAllowing(listed, actions, except)
			for _, resource := range resources.each() {
				if action != nil && s.covers(resource.text) {
					pattern := text(strings.ReplaceAll(resource.text, "?", "*"), resource.at).from(resource)
					h.add(fact.Access{Kind: s.kind, Direction: direction, Means: fact.Permission}, pattern, action.steps("allows the action"))
				}
			}
		}
	}
}

func (h holder) allowEverywhere(actions string, policy *value) {
	h.allowOn(split(text(actions, policy.at), " "), false, text("*", policy.at).from(policy))
}

// awsManagedActions returns, for one of AWS's own policies, actions that stand for
// what it allows on every asset.
func awsManagedActions(policy string) string {
	switch policy {
	case "AdministratorAccess", "PowerUserAccess":
		return "*"
	case "ReadOnlyAccess":
		return "s3:GetObject sqs:ReceiveMessage dynamodb:GetItem kinesis:GetRecords"
	case "AmazonS3FullAccess", "AWSLambdaExecute":
		return "s3:*"
	case "AmazonS3ReadOnlyAccess":
		return "s3:GetObject"
	case "AmazonDynamoDBFullAccess", "AmazonDynamoDBFullAccess_v2":
		return "dynamodb:*"
	case "AmazonDynamoDBReadOnlyAccess", "AWSLambdaDynamoDBExecutionRole", "AWSLambdaInvocation-DynamoDB":
		return "dynamodb:GetRecords"
	case "AmazonSQSFullAccess":
		return "sqs:*"
	case "AWSLambdaSQSQueueExecutionRole":
		return "sqs:ReceiveMessage"
	case "AmazonSNSFullAccess":
		return "sns:*"
	case "AmazonKinesisFullAccess":
		return "kinesis:*"
	case "AmazonKinesisReadOnlyAccess", "AWSLambdaKinesisExecutionRole":
		return "kinesis:GetRecords"
	case "AmazonEventBridgeFullAccess", "CloudWatchEventsFullAccess":
		return "events:*"
	}
	return ""
}

// samTemplate returns what one of SAM's policy templates allows on the asset that it is given.
func samTemplate(name string) (fact.AssetKind, fact.Direction) {
	switch name {
	case "DynamoDBReadPolicy", "DynamoDBStreamReadPolicy":
		return fact.Table, fact.Read
	case "DynamoDBWritePolicy", "DynamoDBReconfigurePolicy":
		return fact.Table, fact.Write
	case "DynamoDBCrudPolicy", "DynamoDBRestoreFromBackupPolicy":
		return fact.Table, fact.ReadWrite
	case "S3ReadPolicy":
		return fact.Bucket, fact.Read
	case "S3WritePolicy":
		return fact.Bucket, fact.Write
	case "S3CrudPolicy", "S3FullAccessPolicy":
		return fact.Bucket, fact.ReadWrite
	case "SQSPollerPolicy":
		return fact.Queue, fact.Read
	case "SQSSendMessagePolicy":
		return fact.Queue, fact.Write
	case "KinesisStreamReadPolicy":
		return fact.Topic, fact.Read
	case "SNSPublishMessagePolicy", "EventBridgePutEventsPolicy":
		return fact.Topic, fact.Write
	case "SNSCrudPolicy", "KinesisCrudPolicy":
		return fact.Topic, fact.ReadWrite
	}
	return "", ""
}
