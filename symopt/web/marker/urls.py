from django.urls import path

from symopt.web.marker import views

app_name = "marker"
urlpatterns = [path("", views.home, name="home")]
