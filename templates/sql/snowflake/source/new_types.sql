{{! The catalogue keeps the types that a view had when it was made, and knows none of a query's. }}
