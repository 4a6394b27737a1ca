{{ config(materialized='ephemeral') }}

select order_id, count(*) as page_views from {{ ref('clean_requests') }} where order_id is not null group by order_id
