package address

import (
	"fmt"
	"testing"
)

func TestPasswordNeitherHidesTheHostNorBecomesOne(t *testing.T) {
	forms := []string{
		"postgresql://app:%s@db/b", "postgresql://app:%s@db:5432/b?sslmode=require&options=a@b", "postgresql://app@server:%s@db",
		"mongodb+srv://app:%s@db/?appName=@x@", "redis://:%s@db:6379/0", "amqp://app:%s@db", "https://app:%s@db/users",
		"app:%s@tcp(db:3306)/x", "app:%s@db:3306", "jdbc:oracle:thin:app/%s@db:1521:x", "jdbc:postgresql://db/x?user=a&password=%s",
		"jdbc:sqlserver://db:1433;user=a@b;password=%s", "host=db password=%s dbname=x", "password=%s host=db",
		"Server=db;Password='%s';User Id=sa", "PWD={%s};Server=db", "db:6379,password=%s,ssl=true",
	}
	for _, form := range forms {
		for _, password := range []string{"Xk4?pQ9z", "Xk4;pQ9z", "Xk4,pQ9z", "Xk4#pQ9z", "Xk4/pQ9z", "Xk4@pQ9z", "4k?pQ", "X=k,4;p?Q", "?x", "$x?y"} {
			text := fmt.Sprintf(form, password)
			if got := Parse(text); len(got) != 1 || got[0].Host != "db" {
				t.Errorf("Parse(%q) = %+v, want the one host db", text, got)
			}
		}
	}
}

func TestQuotedPasswordHoldsNoPairs(t *testing.T) {
	for _, text := range []string{`Password="a;Host=evil";Host=db`, "password='a host=evil' host=db", "Host=db;Password=a@/b", "postgres://app:12?34@db"} {
		if got := Parse(text); len(got) != 1 || got[0].Host != "db" {
			t.Errorf("Parse(%q) = %+v, want the one host db", text, got)
		}
	}
}
