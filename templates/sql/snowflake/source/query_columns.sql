{{! The catalogue does not know a query's columns. }}
