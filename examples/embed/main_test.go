package main

func Example() {
	main()
	// Output:
	// 1.00  주식회사 한빛 | ㈜한빛
	// 0.93  Northwind Traders Ltd | Northwind Trader
}
