select * from (values (1, 'kr', 7), (2, 'kr', 8), (3, 'us', 7), (4, 'kr', null)) as children(id, region, code)
