package fact

import "testing"

func TestAssetName(t *testing.T) {
	for _, c := range []struct {
		kind          AssetKind
		written, want string
	}{
		{Topic, "orders.v1", "orders.v1"},
		{Topic, "job:{}:in", "job:{}:in"},
		{Topic, "sensors/{}/heat", "sensors/{}/heat"},
		{Topic, "", "{}"},
		{Topic, "{}{}{}.v1", "{}.v1"},
		{Topic, "arn:aws:sns:eu-west-1:111122223333:refunds", "refunds"},
		{Topic, "arn:aws:sns:eu-west-1:111122223333:refunds:8a21d249", "refunds"},
		{Topic, "arn:aws:events:{}:{}:event-bus/shop", "shop"},
		{Topic, "projects/shop/topics/orders", "orders"},
		{Queue, "arn:aws:sqs:*", "*"},
		{Queue, "https://sqs.eu-west-1.amazonaws.com/111122223333/labels.fifo", "labels.fifo"},
		{Queue, "{}/111122223333/labels", "labels"},
		{Queue, "amqp://guest:secret@rabbit", "rabbit"},
		{Table, "arn:aws:dynamodb:*:*:table/Scans/index/*", "Scans"},
		{Table, "arn:aws:dynamodb:*:*:*", "*"},
		{Bucket, "arn:aws:s3:::shop-*/*", "shop-*"},
		{Bucket, "s3://invoices/2027/a.pdf", "invoices"},
		{Bucket, "invoices/2027", "invoices"},
		{Bucket, "https://invoices.s3.eu-west-1.amazonaws.com/a.pdf", "invoices"},
		{Bucket, "https://s3.eu-west-1.amazonaws.com/invoices/a.pdf", "invoices"},
		{Bucket, "https://shop.blob.core.windows.net/invoices?sig=secret", "invoices"},
		{Bucket, "abfss://invoices@shop.dfs.core.windows.net/a", "invoices"},
	} {
		if got := AssetName(c.kind, c.written); got != c.want {
			t.Errorf("%s %q: got %q, want %q", c.kind, c.written, got, c.want)
		}
	}
}
