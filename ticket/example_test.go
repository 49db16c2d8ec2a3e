package ticket_test

import (
	"fmt"
	"log"

	"github.com/gatehouse/gatehouse/ticket"
)

func ExampleOpenPath() {
	store, err := ticket.OpenPath("../testdata/adlc/directory-store/tickets")
	if err != nil {
		log.Fatal(err)
	}
	t, _ := store.Find("T1")
	fmt.Println(t.Title, t.Rails, "runs before", t.Edges[0].To)
	// Output: Login [tests/**] runs before Café/Été 2
}

func ExampleGraph_Order() {
	tickets := []ticket.Ticket{{ID: "code"}, {ID: "tests", Edges: []ticket.Edge{{To: "code"}}}}
	order, _ := ticket.NewGraph(tickets).Order()
	for _, at := range order {
		fmt.Println(tickets[at].ID)
	}
	// Output:
	// tests
	// code
}
