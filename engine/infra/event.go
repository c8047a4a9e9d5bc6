package infra

import (
	"cmp"
	"slices"
	"strings"

	"github.com/plumbgate/plumbgate/engine/fact"
	"github.com/plumbgate/plumbgate/engine/spell"
)

// feedFrom finds what a resource wires to a function, or a function to.
func (w *wiring) feedFrom(res *resource) {
	props := res.props
	switch res.class {
	case function:
		w.readOwnEvents(res)
	case eventSource:
		w.mapSource(w.functionOf(props.get("FunctionName"), res), props)
	case subscription:
		w.subscribe(props.get("TopicArn"), props, res)
	case notification:
		w.notify(props.get("bucket"), props.get("lambda_function"), res)
	case eventRule:
		for _, target := range cmp.Or(props.get("Targets"), props).each() {
			w.markDeadLetters(target.get("DeadLetterConfig").get("Arn"))
			w.functionOf(target.get("Arn"), res).reads(fact.Topic, customBus(props.get("EventBusName")))
		}
	case destinations:
		w.deliver(w.functionOf(props.get("FunctionName"), res), props.get("DestinationConfig"))
	case connector:
		w.connect(res)
	case asset:
		self := res.attribute("", res.at)
		w.notify(self, props.get("NotificationConfiguration").get("LambdaConfigurations"), res)
		for _, inline := range props.get("Subscription").each() {
			w.subscribe(self, inline, res)
		}
	}
	w.markDeadLetters(structured(props.get("RedrivePolicy")).get("deadLetterTargetArn"))
}

// functionOf returns the workload that a resource names. One that is declared
// elsewhere is known by its name alone.
func (w *wiring) functionOf(written *value, by *resource) holder {
	trace := slices.Concat(written.steps("names the function"), by.callers)
	if declared := w.find(written, function); declared != nil {
		return holder{w.workloads[declared], trace}
	}
	isFunction := by.class == eventSource || strings.Contains(written.String(), ":function:")
	if !isFunction || written == nil {
		return holder{}
	}
	workload := &Workload{Site: written.at}
	workload.name(text(nameIn(written.text), written.at))
	w.Workloads = append(w.Workloads, workload)
	return holder{workload, trace}
}

func (w *wiring) subscribe(topic, props *value, by *resource) {
	if strings.EqualFold(props.get("Protocol").String(), "lambda") {
		w.functionOf(props.get("Endpoint"), by).reads(fact.Topic, topic)
	}
}

func (w *wiring) notify(bucket, targets *value, by *resource) {
	for _, target := range targets.each() {
		w.functionOf(target.get("lambda_function_arn", "Function"), by).reads(fact.Bucket, bucket)
	}
}

// mapSource reads an event source mapping: to a queue or a stream, or to the topics
// or queues of a broker.
func (w *wiring) mapSource(h holder, props *value) {
	if props.get("Enabled").isFalse() {
		return
	}
	topics, queues := props.get("Topics"), props.get("Queues")
	h.reads(fact.Topic, topics)
	h.reads(fact.Queue, queues)
	if source := props.get("EventSourceArn"); topics == nil && queues == nil {
		h.reads(kindOfARN(source, fact.TopicOrQueue), source)
	}
	w.deliver(h, props.get("DestinationConfig"))
}

// readOwnEvents reads the events and destinations that are written on a function.
func (w *wiring) readOwnEvents(res *resource) {
	h, props := holder{w.workloads[res], res.callers}, res.props
	for _, event := range entries(props.get("Events"), false) {
		typ, source := spell.Fold(event.get("Type").String()), event.get("Properties")
		if source.get("Enabled").isFalse() {
			continue
		}
		switch from := source.get(sourceKey(typ), strings.TrimSuffix(sourceKey(typ), "s")); typ {
		case "sqs", "mq", "activemq", "rabbitmq":
			h.reads(fact.Queue, from)
		case "sns", "kinesis", "msk", "kafka", "selfmanagedkafka":
			h.reads(fact.Topic, from)
		case "dynamodb":
			h.reads(fact.Table, from)
		case "stream":
			h.reads(kindOfARN(from, fact.Topic), from)
		case "s3":
			h.reads(fact.Bucket, from)
		case "eventbridge", "eventbridgerule", "cloudwatchevent":
			h.reads(fact.Topic, customBus(from))
		}
		w.deliver(h, source.get("DestinationConfig", "destinations"))
	}
	for _, mapping := range entries(props.get("event_source_mapping"), false) {
		w.mapSource(h, mapping)
	}
	w.deliver(h, cmp.Or(props.get("EventInvokeConfig").get("DestinationConfig"), props.get("destinations")))
	w.markDeadLetters(cmp.Or(props.get("DeadLetterQueue", "DeadLetterConfig").get("TargetArn"), props.get("dead_letter_target_arn", "onError")))
}

// sourceKey is the property of SAM that names the source of a type of event. The
// types are SAM's and the Serverless Framework's, folded.
func sourceKey(typ string) string {
	switch typ {
	case "sqs":
		return "Queue"
	case "sns":
		return "Topic"
	case "s3":
		return "Bucket"
	case "mq", "activemq", "rabbitmq":
		return "Queues"
	case "msk", "kafka", "selfmanagedkafka":
		return "Topics"
	case "eventbridge", "eventbridgerule", "cloudwatchevent":
		return "EventBusName"
	}
	return "Stream"
}

// customBus leaves out the default bus, which carries schedules and AWS's own events.
func customBus(bus *value) *value {
	if fact.AssetName(fact.Topic, bus.String()) == "default" {
		return nil
	}
	return bus
}

// deliver reads where a function's results go.
func (w *wiring) deliver(h holder, config *value) {
	target := func(v *value) *value { return cmp.Or(v.get("Destination", "destination_arn", "arn"), v) }
	w.markDeadLetters(target(config.get("OnFailure")))
	for _, outcome := range []*value{target(config.get("OnSuccess")), target(config.get("OnFailure"))} {
		if kind := kindOfARN(outcome, ""); kind != "" {
			h.add(fact.Access{Kind: kind, Direction: fact.Write, Means: fact.EventSource}, outcome, nil)
		}
	}
}

func (w *wiring) markDeadLetters(target *value) {
	if name := fact.AssetName(fact.Queue, target.String()); name != fact.Hole {
		w.deadLetters[name] = true
	}
}

// connect reads a connector of SAM. One from an asset to a function lets the function
// consume it.
func (w *wiring) connect(res *resource) {
	var direction fact.Direction
	for _, permission := range res.props.get("Permissions").each() {
		if way := fact.Direction(strings.ToLower(permission.text)); direction == "" || direction == way {
			direction = way
		} else {
			direction = fact.ReadWrite
		}
	}
	source := res.props.get("Source").only()
	for _, destination := range res.props.get("Destination").each() {
		if kind := kindOfARN(destination, ""); kind != "" {
			w.functionOf(source, res).add(fact.Access{Kind: kind, Direction: direction, Means: fact.Permission}, destination, res.props.get("Permissions").steps("allows it"))
		} else if kind := kindOfARN(source, ""); kind != "" {
			w.functionOf(destination, res).reads(kind, source)
		}
	}
}

// kindOfARN returns the kind of asset that a value names, if it tells.
func kindOfARN(v *value, otherwise fact.AssetKind) fact.AssetKind {
	if v != nil && v.resource != nil && v.resource.class == asset {
		return v.resource.kind
	}
	if fields := strings.Split(v.String(), ":"); len(fields) >= 6 && fields[0] == "arn" {
		for _, s := range dataServices {
			if s.name == fields[2] {
				return s.kind
			}
		}
		return ""
	}
	return otherwise
}

func (h holder) reads(kind fact.AssetKind, sources *value) {
	for _, source := range sources.each() {
		h.add(fact.Access{Kind: kind, Direction: fact.Read, Means: fact.EventSource}, source, nil)
	}
}

// add gives a workload an access to what a value names, at that value's place.
func (h holder) add(access fact.Access, target *value, trace []fact.Step) {
	if h.Workload == nil || access.Kind == "" || !target.is(textKind) {
		return
	}
	access.Site, access.Name = target.at, fact.AssetName(access.Kind, target.text)
	access.Shape = access.Name
	if last := len(target.trace) - 1; last >= 0 && strings.Contains(access.Name, fact.Hole) {
		access.Origin = target.trace[last].Note
	}
	// The access's own line goes first only so that tidy drops the steps on it.
	access.Trace = tidy(slices.Concat([]fact.Step{{Site: access.Site}}, target.trace, trace, h.trace, h.Trace))[1:]
	h.Accesses = append(h.Accesses, access)
}
